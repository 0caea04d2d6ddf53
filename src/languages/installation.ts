import fs from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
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

export function listPythonInstallation(executable: string): string[] {
  const environment = [dirname(dirname(executable)), dirname(executable)].find((folder) =>
    fs.existsSync(join(folder, 'pyvenv.cfg')),
  );
  const home = environment && readHome(join(environment, 'pyvenv.cfg'));
  const prefixes = [dirname(dirname(fs.realpathSync(executable))), ...(home ? [dirname(home)] : [])];
  // A tool may have written the settings and the links, so only a prefix that really holds Python is believed.
  const base = prefixes.filter(holdsPython).flatMap((prefix) => [...listConda(prefix), ...listParts(prefix)]);
  return [...(environment ? [environment] : []), ...base];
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
