import fs from 'node:fs';
import { removeTree } from '../../files/remove-tree.js';
import { keyOf } from '../../state/state-folder.js';
import { RuntimeFolder } from '../runtime-folder.js';
import { Parent } from './parent.js';

/** A parent whose forks run Python tools themselves. It holds nothing of a context or a call. */
export interface ToolsPython {
  executable: string;
  flags: string[];
  /** It imports from nowhere else. */
  installation: string[];
  /** False if it leaves the packages to its forks, which enter a virtualenv. */
  loadsSite: boolean;
  preload: string[];
  env: Record<string, string>;
  /** Where a cell sees the runtime folder. */
  runtimeInCell: string;
  sealsProgram: boolean;
}

/** Starts a parent for tools, or from a path alone a plain one, in which no variable or package has a say. */
export async function startParent(runtime: RuntimeFolder, python: string | ToolsPython): Promise<Parent> {
  // Apart from the files that cells read, which are looked at for every call.
  const own = await runtime.once('parents', () =>
    Promise.resolve(new RuntimeFolder(runtime.lease, runtime.lifetime, false)),
  );
  own.provide((await import('../../generated/cell-parent.js')).CELL_PARENT);
  const isPlain = typeof python === 'string';
  const [file, ...flags] = isPlain ? [python, '-I', '-S', '-B'] : [python.executable, ...python.flags, '-S'];
  // Compiling is half of a parent's start. Each writes to a folder of its own, which the first to finish hands on.
  const folder = runtime.lease.name('parent');
  const name = `cache-${keyOf(`${isPlain}:${file}`)}`;
  const cache = { kept: `${own.folder}/${name}`, fresh: `${folder}/cache` };
  const scratch = `${folder}/scratch`;
  fs.mkdirSync(scratch, { recursive: true });
  const tools = !isPlain && {
    ...python,
    env: undefined,
    command: [file, ...flags],
    runner: `${runtime.folder}/python`,
    runnerInCell: `${python.runtimeInCell}/python`,
  };
  const args = [...flags, `${own.folder}/parent/main.py`, JSON.stringify({ cache, tools })];
  const parent = new Parent(
    file,
    args,
    isPlain ? { LANG: 'C.UTF-8' } : { ...python.env, HOME: scratch, TMPDIR: scratch },
  );
  const keepCache = (): void => {
    if (fs.existsSync(cache.fresh) && !fs.existsSync(cache.kept)) own.adopt(cache.fresh, name);
  };
  parent.ready.then(keepCache).catch(() => undefined);
  // What cannot be removed now goes with the lease.
  parent.ended.then(() => removeTree(folder)).catch(() => undefined);
  return parent;
}
