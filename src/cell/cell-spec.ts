import { isInside } from '../files/paths.js';
import type { ParentPython } from '../languages/installation.js';
import type { InterpreterCommand } from '../languages/language.js';
import type { Layout } from '../sandbox/backend.js';
import type { PackageKind } from '../tool/dependencies.js';
import type { LanguageName } from '../tool/inline-tool.js';

/**
 * All that a cell is started with, as plain data. It holds nothing of a job, so two cells with equal specs can stand in
 * for one another: its JSON is the pool's key. Every path is the host's.
 */
export interface CellSpec {
  runner: LanguageName;
  /** The runner's interpreter, then the others that go on the cell's PATH. */
  executables: [string, ...string[]];
  command: InterpreterCommand;
  /** What a parent or a spare imports ahead of the call. */
  preload: { python?: string[] };
  sandboxDir: string;
  readPaths: string[];
  /** The folders of its installed packages. */
  packages: Partial<Record<PackageKind, string>>;
  /** Whether it has the host's own. */
  network: boolean;
  /** Present if it has a doorway to a proxy. `trust` is the part of the runtime folder that has its certificates. */
  proxy?: { trust?: string };
  env: Record<string, string>;
  /** False if starting would load files that a tool can write. Such a cell is never a spare. */
  canWait: boolean;
  /** Present if the interpreter may be a parent's fork. */
  parent?: ParentPython;
  /** Present where the backend fixes it as the cell starts. */
  maxProcesses?: number;
  /** A started cell holds on to folders and files. These change when a path has come to name another. */
  identities: string[];
}

/** Where a cell sees a path of the host's. */
export function toCellPath(path: string, { sandboxDir }: CellSpec, { workingDir }: Layout): string {
  return isInside(path, sandboxDir) ? workingDir + path.slice(sandboxDir.length) : path;
}
