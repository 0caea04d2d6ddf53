import { type Guarantee, GUARANTEES } from '../sandbox/backend.js';
import { parentsOf } from '../sandbox/parent/parent-pool.js';
import { openStateFolder } from '../state/state-folder.js';
import { INTERPRETER_NAMES, type Interpreters } from '../tool/interpreter-options.js';
import type { FactoryCache } from './factories.js';
import type { Machine } from './machine.js';
import { tryPython } from './try-python.js';

/** What this machine can do. */
export interface Diagnosis {
  /** The backend that calls will use; null if they will be `unavailable`. */
  isolation: string | null;
  /** Whether overlays can be mounted here. Each directory is still checked by itself. */
  overlay: boolean;
  unenforced: Guarantee[];
  /** What a trial tool was refused outside its sandbox, and `python` if that started in one. */
  proved: ('read' | 'write' | 'truncation' | 'mode' | 'connection' | 'signal' | 'python')[];
  /** The paths of those that were found. */
  interpreters: Interpreters;
  /** What is missing, and how to get it. */
  advice: string[];
}

/** @internal */
export async function diagnose(machine: Machine, cache: FactoryCache): Promise<Diagnosis> {
  const interpreters: Interpreters = {};
  const missing: string[] = [];
  for (const name of INTERPRETER_NAMES) {
    try {
      interpreters[name] = (await machine.findInterpreter(name)).executable;
    } catch (error) {
      missing.push((error as Error).message);
    }
  }
  const unprotected = { isolation: null, overlay: false, unenforced: [...GUARANTEES], proved: [], interpreters };
  if (process.platform === 'win32')
    return { ...unprotected, advice: ['Windows is not supported. Run the host inside WSL 2.'] };

  using factories = await cache.open(openStateFolder(undefined));
  const { runtime } = factories.cells;
  const { backend, advice } = await machine.chooseBackend(runtime);
  if (!backend) return { ...unprotected, advice: [...advice, ...missing] };
  const overlays = backend.supportOverlays?.(runtime);
  const problem = overlays && (await factories.stages.tryMount(runtime.folder, overlays));
  const slow = problem
    ? [
        `Overlays cannot be mounted (${problem}), so writing calls use copy staging. Put stateDir on ext4, XFS, Btrfs or tmpfs.`,
      ]
    : [];
  const overlay = overlays !== undefined && !problem;
  const failure = interpreters.python === undefined ? undefined : await tryPython(machine, factories);
  const hasStarted = interpreters.python !== undefined && !failure;
  const broken = failure
    ? [
        `Python tools cannot run with "${interpreters.python ?? ''}". ${failure.message.replace(/\.?$/, '.')} ${failure.hint ?? ''}`.trim(),
      ]
    : [];
  const unforked = parentsOf(runtime)
    .listObstacles()
    .map((obstacle) => `Each Python cell starts afresh, which is slower than a fork: ${obstacle}.`);
  return {
    isolation: backend.name,
    overlay,
    unenforced: [...backend.unenforced],
    proved: [...(backend.refused ?? []), ...(hasStarted ? ['python' as const] : [])],
    interpreters,
    advice: [...advice, ...slow, ...(hasStarted ? unforked : []), ...broken, ...missing],
  };
}
