import fs from 'node:fs';
import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { MIB } from '../base/limits.js';
import { CellPool } from '../cell/cell-pool.js';
import { runInCell } from '../cell/run-in-cell.js';
import type { Installer, InstallReport } from '../packages/installer.js';
import { type Dependencies, PACKAGE_KINDS } from '../tool/dependencies.js';
import { DEFAULT_LIMITS } from '../tool/limit-options.js';
import { SkillContext } from '../workspace/context.js';
import { type Target, targets } from '../workspace/target.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import type { Factories } from './factories.js';
import type { Machine } from './machine.js';
import { parseCallOptions } from './options.js';
import { readOutcome } from './outcome/outcome.js';
import { type InstalledPackages, planCell } from './plan.js';
import { acceptRequest, toJob } from './request.js';

/** An install's own, since its time and its files are not the call's. */
const LIMITS = { ...DEFAULT_LIMITS, timeoutMs: 600_000, maxMemoryBytes: 4096 * MIB, maxWriteBytes: 16_384 * MIB };

interface Site {
  settings: WorkspaceSettings;
  machine: Machine;
  factories: Factories;
  signal?: AbortSignal;
}

/** Finds each list in the cache, or installs it there. It takes no turn among the calls. */
export async function installPackages(
  lists: Dependencies,
  site: Site,
  noteWait?: (ms: number) => unknown,
): Promise<InstalledPackages> {
  const { settings, machine, factories, signal } = site;
  const installed: InstalledPackages = {};
  for (const kind of PACKAGE_KINDS) {
    const requirements = lists[kind];
    if (!requirements?.length) continue;
    const { providePackages } = await import('../packages/provide-packages.js');
    const { executable } = await machine.findInterpreter(kind, settings);
    const start = performance.now();
    installed[kind] = await providePackages({
      ...{ kind, requirements, executable, settings, signal, runtime: factories.cells.runtime },
      confine: (installer, given, files) => runInstaller(installer, { [kind]: given }, files, site),
    }).finally(() => noteWait?.(Math.floor(performance.now() - start)));
  }
  return installed;
}

/** As any tool runs, but in an empty sandbox of its own and with the network. */
async function runInstaller(
  { tool, input, readPaths }: Installer,
  interpreters: WorkspaceSettings['interpreters'],
  files: string,
  { settings, machine, factories, signal }: Site,
): Promise<InstallReport> {
  // The first probe is told of the real sandbox, so that it takes no program from there.
  await machine.chooseBackend(factories.cells.runtime, settings.sandboxDir);
  await using context = await SkillContext.open({
    stateDir: settings.stateDir,
    network: true,
    readPaths,
    interpreters,
  });
  const target = targets.get(context) as Target;
  const [call, snapshot] = [parseCallOptions({ input, signal }), target.snapshot()];
  const request = await acceptRequest(tool, target, LIMITS, call);
  const plan = await planCell(request.permissions, { workspace: target.workspace, snapshot }, machine, factories);
  await using finished = await runInCell(new CellPool(0), plan, snapshot, toJob(request, tool, call));
  const { value, error } = await readOutcome(finished, request, plan.unenforced);
  if (error?.code === 'cancelled') throw new Refusal(error);
  if (error) {
    const message = `The installer of packages did not finish. ${error.message}`;
    throw new Refusal({ code: 'unavailable', message, ...advise({ tool: 'Try again, or ask for fewer packages.' }) });
  }
  fs.renameSync(`${finished.setup.folder}/scratch/tmp/files`, files);
  return value as InstallReport;
}
