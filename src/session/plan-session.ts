import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import type { Limits } from '../base/limits.js';
import type { CellSetup } from '../cell/cell-setup.js';
import type { CellSpec } from '../cell/cell-spec.js';
import type { Snapshot } from '../cell/stage.js';
import type { Factories } from '../executor/factories.js';
import { installPackages } from '../executor/install-packages.js';
import type { Machine } from '../executor/machine.js';
import { checkBackend, findPresent, identify, type Plan, planExtras } from '../executor/plan.js';
import { proveDirectory } from '../sandbox/probe/prove-directory.js';
import type { Target } from '../workspace/target.js';
import { prepareKeeper } from './keeper.js';

/** The cell for a session, with every interpreter that the host has. */
export async function planSession(
  target: Target,
  snapshot: Snapshot,
  limits: Limits,
  machine: Machine,
  factories: Factories,
  signal?: AbortSignal,
): Promise<Plan> {
  const { cells, stages } = factories;
  const { workspace } = target;
  const { settings } = workspace;
  const { sandboxDir, writable, proxy, env } = settings;
  const network = settings.network && !proxy?.list;
  const { runtime } = cells;
  cells.watchdog.start().catch(() => undefined);
  const choice = await machine.chooseBackend(runtime, sandboxDir);
  const { backend, unenforced } = checkBackend(choice, machine.settings.require, { ...settings, network });
  if (!backend.holdsSessions) {
    throw new Refusal({
      code: 'unavailable',
      message: `A session needs namespaces, bubblewrap or landlock: with ${backend.name}, its processes could outlast it.`,
      ...advise({ host: 'Make ordinary calls.', option: 'isolation' }, "use isolation: 'auto' on Linux"),
    });
  }

  const packages = await installPackages(settings.dependencies, { settings, machine, factories, signal });
  const { openProxy, ...extras } = await planExtras(proxy, packages, settings, runtime);
  const found = await findPresent(machine, workspace.settings, ['bash', 'python', 'node']);
  // A draft that has nothing to lay over the directory may have by the next call.
  const canShow = target === workspace && (await proveDirectory(backend, runtime, sandboxDir));
  const staging = await stages.choose(workspace, snapshot, { writable, canShow, backend, isLasting: true });
  const [first = '/bin/sh', ...rest] = found.map(({ executable }) => executable);
  const spec: CellSpec = {
    runner: 'bash',
    executables: [first, ...rest],
    command: { wrapper: [], flags: [] },
    preload: {},
    sandboxDir,
    readPaths: [...workspace.settings.readPaths, ...found.flatMap(({ readPaths }) => readPaths)],
    network,
    ...extras,
    env,
    canWait: false,
    // The watchdog keeps the count. The kernel's cap also has to hold the session's own processes, and zombies.
    maxProcesses: backend.capsProcesses && 2 * limits.maxProcesses + 32,
    identities: Object.values(extras.packages).map(identify),
  };
  const prepareProgram = (setup: CellSetup): Promise<string[]> => prepareKeeper(setup, cells.pipes, limits);
  return { spec, source: { factory: cells, backend, staging, prepareProgram }, unenforced, openProxy };
}
