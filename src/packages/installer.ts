import fs from 'node:fs';
import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { InlineTool } from '../tool/inline-tool.js';

export interface InstallWish {
  requirements: string[];
  executable: string;
  /** Whether tools will see that interpreter's own packages. */
  usesOwn: boolean;
  sandboxDir: string;
  /** The index or the registry, if the context names one. */
  source?: string;
}

/** A tool of ours that leaves the packages in `$TMPDIR/files`, and returns an `InstallReport`. */
export interface Installer {
  tool: InlineTool;
  input: unknown;
  /** What the host's settings name: folders of wheels, certificates. */
  readPaths: string[];
}

export interface InstallReport {
  /** Why it failed, as a clause. */
  problem?: string;
  cause?: 'name' | 'index' | 'installer' | 'other';
  reliesOn?: string[];
  replacesOwn?: boolean;
}

export function readSettingsFile(file: string | undefined, sandboxDir: string): string {
  if (!file || !fs.existsSync(file) || !fs.statSync(file).isFile()) return '';
  refuseInSandbox(file, sandboxDir);
  return fs.readFileSync(file, 'utf8');
}

/** A tool may have written it. To go on without it could take a private name from the public index. */
export function refuseInSandbox(path: string, sandboxDir: string): void {
  if (!isInside(findRealPath(path), sandboxDir)) return;
  throw new Refusal({
    code: 'unavailable',
    message: `No package can be installed: the installer needs "${path}", which lies in the sandbox.`,
    ...advise({ host: 'Work in a directory that does not hold it.', option: 'sandboxDir' }),
  });
}

/** The host's variables of those names. */
export function pickVariables(names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

export const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
