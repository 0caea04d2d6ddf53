import fs from 'node:fs';
import { isShortage, Refusal } from '../base/errors.js';
import type { CellSource } from '../cell/cell-factory.js';
import type { CellSpec } from '../cell/cell-spec.js';
import { splitEnvironment } from '../cell/environment.js';
import type { Snapshot } from '../cell/stage.js';
import { isInside } from '../files/paths.js';
import type { Interpreter } from '../languages/interpreters.js';
import type { Language } from '../languages/language.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Backend, Guarantee } from '../sandbox/backend.js';
import { type Choice, refuseUnisolated } from '../sandbox/isolation.js';
import { proveDirectory } from '../sandbox/probe/prove-directory.js';
import type { InterpreterName } from '../tool/interpreter-options.js';
import type { Workspace, WorkspaceSettings } from '../workspace/workspace.js';
import type { Factories } from './factories.js';
import type { Machine } from './machine.js';
import type { Permissions } from './permissions.js';

/** The cell that a call needs, on this machine. */
export interface Plan {
  spec: CellSpec;
  source: CellSource;
  unenforced: Guarantee[];
}

/** Meets a call's permissions with what this machine has. `env` is the call's own. */
export async function planCell(
  permissions: Permissions,
  { workspace, snapshot, env = {} }: { workspace: Workspace; snapshot: Snapshot; env?: Record<string, string> },
  machine: Machine,
  { cells, stages }: Factories,
): Promise<Plan> {
  const { settings } = workspace;
  const { sandboxDir } = settings;
  const { runtime } = cells;
  const [writable, network] = [!permissions.withheld.writes, !permissions.withheld.network];
  const language = LANGUAGES[permissions.language];

  // The first call's three slow starts overlap. A missing backend is reported before a missing interpreter.
  cells.watchdog.start().catch(() => undefined);
  const finding = findInterpreters(machine, settings, language);
  finding.catch(() => undefined);
  const choice = await machine.chooseBackend(runtime, sandboxDir);
  const { backend, unenforced } = checkBackend(choice, machine.settings.require, { sandboxDir, writable, network });
  const [own, ...companions] = await finding;

  const overlays = backend.supportOverlays?.(runtime);
  const canShow = await proveDirectory(backend, runtime, sandboxDir);
  const staging = await stages.choose(workspace, snapshot, { writable, canShow, overlays, backend });
  const repairs = runtime.provide(await language.loadRunner());

  const { atStart, allowsSpare } = splitEnvironment(settings.env, env);
  const readPaths = [...permissions.readPaths, ...[own, ...companions].flatMap((each) => each.readPaths)];
  // A spare's PATH would name a companion in the sandbox by a path that its stage then leaves.
  const fixedAtStart = staging.moves ? [own, ...companions] : [own];
  const spec: CellSpec = {
    runner: language.runner,
    executables: [own.executable, ...companions.map(({ executable }) => executable)],
    command: language.command(permissions.limits),
    preload: machine.settings.preload,
    sandboxDir,
    readPaths,
    network,
    env: atStart,
    canWait: allowsSpare && !fixedAtStart.some(({ executable }) => isInside(executable, sandboxDir)),
    parent: backend.forks && own.parents?.[machine.settings.preload.python?.length ? 'preloading' : 'plain'],
    maxProcesses: backend.capsProcesses && permissions.limits.maxProcesses,
    identities: [`${cells.lease.id}:${repairs}`, staging.key, ...readPaths.map(identify)],
  };
  return { spec, source: { factory: cells, backend, staging }, unenforced };
}

/** Throws unless the backend can hold this call to all that the executor requires. */
export function checkBackend(
  choice: Choice,
  required: Guarantee[],
  { sandboxDir, writable, network }: { sandboxDir: string; writable: boolean; network: boolean },
): { backend: Backend; unenforced: Guarantee[] } {
  const { backend } = choice;
  if (!backend) throw refuseUnisolated(choice);
  const exposed = backend.programs.find((program) => isInside(program, sandboxDir));
  if (exposed && writable) {
    const message = `The sandbox holds "${exposed}", which the host runs unconfined, so no tool may write there.`;
    throw new Refusal({ code: 'unavailable', message, hint: 'Choose a narrower sandboxDir.' });
  }
  const unenforced = [...backend.unenforced, ...((network && backend.unenforcedOnline) || [])];
  const missing = unenforced.filter((guarantee) => required.includes(guarantee)).join(', ');
  if (missing)
    throw refuseUnisolated({
      advice: [`With network: true, ${backend.name} does not enforce ${missing} here. Require less.`],
    });
  return { backend, unenforced };
}

/** The language's own, then those of its companions that the host has. */
async function findInterpreters(
  machine: Machine,
  context: WorkspaceSettings,
  language: Language,
): Promise<[Interpreter, ...Interpreter[]]> {
  const own = await machine.findInterpreter(language.interpreter, context);
  return [own, ...(await findPresent(machine, context, language.companions))];
}

/** Those of the interpreters that the host has. A shortage says nothing of that, and is thrown. */
export async function findPresent(
  machine: Machine,
  context: WorkspaceSettings,
  names: InterpreterName[],
): Promise<Interpreter[]> {
  const searches = await Promise.allSettled(names.map((name) => machine.findInterpreter(name, context)));
  const shortage = searches.find((search) => search.status === 'rejected' && isShortage(search.reason));
  if (shortage?.status === 'rejected') throw shortage.reason;
  return searches.flatMap((search) => (search.status === 'fulfilled' ? [search.value] : []));
}

/** A mount or a rule holds on to an inode, so a spare is stale once the path names another. Numbers recur, births do not. */
function identify(path: string): string {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return [stats?.dev, stats?.ino, stats?.birthtimeMs].join(':');
  } catch {
    return '';
  }
}
