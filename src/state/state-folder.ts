import { hash } from 'node:crypto';
import fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { hasCode, InlineToolError } from '../base/errors.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';

const NAME = 'inline-tool-executor';
const PARTS = ['hosts', 'mirrors', 'packages', 'sandboxes'];

/** Makes the state folder if need be and returns its real path. `docs/changes.md` describes what it holds. */
export function openStateFolder(given: string | undefined, sandboxDir?: string): string {
  const problems = [];
  for (const candidate of given === undefined ? listDefaultStateFolders() : [resolve(given)]) {
    try {
      return prepare(candidate, sandboxDir);
    } catch (error) {
      // A shortage is no reason to start a second history in another folder.
      if (hasCode(error, 'EMFILE', 'ENFILE', 'ENOMEM')) throw error;
      problems.push(`"${candidate}": ${(error as Error).message}`);
    }
  }
  throw new InlineToolError(
    'invalid-option',
    `No usable state folder. ${problems.join('; ')}. Set stateDir to a private folder outside the sandbox.`,
  );
}

/** A user without a home folder, or a sandbox that holds the home folder, takes a later one. */
export function listDefaultStateFolders(): string[] {
  const { XDG_STATE_HOME = '' } = process.env;
  const home = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(findHome(), '.local/state');
  const own = `${NAME}-${process.geteuid?.() ?? 'state'}`;
  return [join(home, NAME), join(tmpdir(), own), join('/var/tmp', own)].filter((path) => isAbsolute(path));
}

/** The folders that hold a state folder's contents. The folder itself may hold other things of the user's. */
export function listStateParts(stateDir: string): string[] {
  return PARTS.map((part) => join(stateDir, part));
}

/** The name under which a state folder keeps what belongs to one directory. */
export function keyOf(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

function prepare(candidate: string, sandboxDir: string | undefined): string {
  const folder = findRealPath(candidate);
  if (sandboxDir && isInside(folder, sandboxDir)) throw new Error('it lies inside the sandbox');
  const parts = listStateParts(folder);
  if (sandboxDir && parts.some((part) => isInside(sandboxDir, part))) throw new Error('the sandbox lies inside it');
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A folder that holds other things too is the user's to manage; the parts below are private either way.
  if (fs.readdirSync(folder).every((name) => PARTS.includes(name))) makePrivate(folder);
  else if (![0, process.geteuid?.()].includes(fs.statSync(folder).uid)) throw new Error('it belongs to another user');
  for (const part of parts) {
    fs.mkdirSync(part, { recursive: true, mode: 0o700 });
    makePrivate(part);
  }
  return folder;
}

function makePrivate(folder: string): void {
  const stats = fs.lstatSync(folder);
  if (!stats.isDirectory()) throw new Error(`"${folder}" is not a folder`);
  if (process.geteuid && stats.uid !== process.geteuid()) throw new Error('it belongs to another user');
  if (stats.mode & 0o077) fs.chmodSync(folder, 0o700);
}

function findHome(): string {
  try {
    return homedir();
  } catch {
    return '';
  }
}
