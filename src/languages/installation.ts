import fs from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';

// What an interpreter needs to read is worked out from its files. Running it to ask would run whatever a tool had
// put into a virtualenv.

/** Not the whole prefix, which may be a home folder or `~/.local`. */
const PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include'];
const MAX_SETTINGS_BYTES = 64 * 1024;

export function listInstallation(executable: string): string[] {
  const prefix = dirname(dirname(fs.realpathSync(executable)));
  return [...listConda(prefix), ...(fs.existsSync(join(prefix, 'lib/node_modules')) ? listParts(prefix) : [])];
}

/** A Python that could be a parent, with the folders that it would import from. */
export interface ParentPython {
  executable: string;
  installation: string[];
  /** The virtualenv that each fork is to enter for itself, if the executable is only the Python behind that. */
  virtualenv?: { executable: string; prefix: string };
}

/**
 * Tools make virtualenvs, and those get moved and copied. So unless the host has named preloads, which must come from
 * it, nothing of one runs in a parent. One that holds its own copy of Python then has no parent.
 */
export function findParentPython(executable: string, hasPreloads: boolean): ParentPython | undefined {
  const prefix = findVirtualenv(executable);
  const base = fs.realpathSync(executable);
  if (!hasPreloads && passesVirtualenv(prefix ? base : executable)) return undefined;
  if (!prefix || hasPreloads) return { executable, installation: [executable, ...listPythonInstallation(executable)] };
  const installation = listPythonInstallation(base);
  if (installation.length === 0 || !basename(base).startsWith('python')) return undefined;
  return { executable: base, installation: [base, ...installation], virtualenv: { executable, prefix } };
}

export function listPythonInstallation(executable: string): string[] {
  const environment = findVirtualenv(executable);
  const home = environment && readHome(join(environment, 'pyvenv.cfg'));
  const prefixes = [dirname(dirname(fs.realpathSync(executable))), ...(home ? [dirname(home)] : [])];
  // A tool may have written the settings and the links, so only a prefix that really holds Python is believed.
  const base = prefixes.filter(holdsPython).flatMap((prefix) => [...listConda(prefix), ...listParts(prefix)]);
  return [...(environment ? [environment] : []), ...base];
}

export function findVirtualenv(executable: string): string | undefined {
  return [dirname(dirname(executable)), dirname(executable)].find((folder) =>
    fs.existsSync(join(folder, 'pyvenv.cfg')),
  );
}

/** Whether a program that exists, or any link on the way to it, is a virtualenv's. */
export function passesVirtualenv(program: string): boolean {
  const folder = fs.realpathSync.native(dirname(program));
  if ([program, join(folder, basename(program))].some(findVirtualenv)) return true;
  if (!fs.lstatSync(program).isSymbolicLink()) return false;
  const target = fs.readlinkSync(program);
  return passesVirtualenv(isAbsolute(target) ? target : `${folder}/${target}`);
}

function listParts(prefix: string): string[] {
  return PARTS.map((part) => join(prefix, part));
}

/** A conda environment holds nothing but packages, and they spread over all of it. */
function listConda(prefix: string): string[] {
  return fs.existsSync(join(prefix, 'conda-meta')) ? [prefix] : [];
}

function holdsPython(prefix: string): boolean {
  return ['lib', 'lib64'].some((lib) =>
    new DiskTree(join(prefix, lib), false)
      .list('')
      .some((name) => /^(python|pypy)3/.test(name) && fs.existsSync(join(prefix, lib, name, 'os.py'))),
  );
}

function readHome(settings: string): string | undefined {
  const stats = fs.lstatSync(settings);
  if (!stats.isFile() || stats.size > MAX_SETTINGS_BYTES) return undefined;
  const home = /^\s*home\s*=\s*(.+?)\s*$/m.exec(fs.readFileSync(settings, 'utf8'))?.[1];
  return home && isAbsolute(home) ? home : undefined;
}
