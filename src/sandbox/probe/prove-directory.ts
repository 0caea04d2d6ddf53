import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { Refusal } from '../../base/errors.js';
import { DiskTree } from '../../files/disk-tree.js';
import type { Backend } from '../backend.js';
import type { RuntimeFolder } from '../runtime-folder.js';
import { tryCell } from './trial-cell.js';

const MAX_LOOKED_AT = 20;
const SCRIPT = `cd "$1" || exit
( (true > "$2") || (test -f "$3" && true >> "$3")) 2>/dev/null && echo wrote
true < . && true < "$3" && echo read`;

/**
 * A rule that holds in the state folder need not hold on another file system: Landlock's do not on Docker Desktop's
 * bind mounts. Returns whether a cell can read the directory in place, and throws if one could write there.
 */
export async function proveDirectory(backend: Backend, runtime: RuntimeFolder, sandboxDir: string): Promise<boolean> {
  const { dev: device, mode = 0 } = fs.statSync(sandboxDir, { throwIfNoEntry: false }) ?? {};
  if (backend.unenforced.includes('files') || [undefined, runtime.device].includes(device)) return true;
  // A directory whose own mode refuses the trial says nothing of the others on its file system.
  return runtime.once(`${backend.name} on ${mode & 0o200 ? (device ?? '') : sandboxDir}`, async () => {
    const tree = new DiskTree(sandboxDir, false);
    const isReadable = (name: string): boolean => {
      const entry = tree.stat(name);
      return entry?.type === 'file' && (entry.mode & 0o404) === 0o404;
    };
    const [newName, oldName] = [`.inline-tool-probe-${randomUUID()}`, tree.list('', MAX_LOOKED_AT).find(isReadable)];
    const { stdout } = await tryCell(backend, runtime, {
      view: { kind: 'bind', source: sandboxDir, writable: false },
      argv: (workingDir) => ['/bin/sh', '-c', SCRIPT, 'sh', workingDir, newName, oldName ?? '.'],
    });
    if (!stdout.includes('wrote')) return stdout.includes('read');
    fs.rmSync(tree.locate(newName), { force: true });
    throw new Refusal({
      code: 'unavailable',
      message: `${backend.name} does not guard the file system of "${sandboxDir}": a trial tool could write there.`,
      hint: 'Put sandboxDir on a local file system. In Docker, that is a volume and not a bind mount.',
    });
  });
}
