import fs from 'node:fs';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { InlineTool } from '../tool/inline-tool.js';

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

/** A file in the sandbox may be a tool's, and so gives nothing. */
export function readSettingsFile(file: string | undefined, sandboxDir: string): string {
  const isFile = file && fs.existsSync(file) && fs.statSync(file).isFile();
  return isFile && !isInside(findRealPath(file), sandboxDir) ? fs.readFileSync(file, 'utf8') : '';
}

/** The host's variables of those names. */
export function pickVariables(names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

export const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]);
