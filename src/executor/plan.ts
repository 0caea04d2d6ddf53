import fs from 'node:fs';
import { isShortage, Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import type { CellSource } from '../cell/cell-factory.js';
import type { CellSpec } from '../cell/cell-spec.js';
import { splitEnvironment } from '../cell/environment.js';
import type { CellProxy } from '../cell/job/job.js';
import type { Snapshot } from '../cell/stage.js';
import { isInside } from '../files/paths.js';
import type { Interpreter } from '../languages/interpreters.js';
import type { Language } from '../languages/language.js';
import { LANGUAGES } from '../languages/languages.js';
import type { CacheEntry } from '../packages/cache.js';
import type { Backend, Guarantee } from '../sandbox/backend.js';
import { type Choice, refuseUnisolated } from '../sandbox/isolation.js';
import { proveDirectory } from '../sandbox/probe/prove-directory.js';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import { PACKAGE_KINDS, type PackageKind } from '../tool/dependencies.js';
import type { InterpreterName } from '../tool/interpreter-options.js';
import type { ProxyGrant } from '../workspace/grants/network-grant.js';
import type { Workspace, WorkspaceSettings } from '../workspace/workspace.js';
import type { Factories } from './factories.js';
import type { Machine } from './machine.js';
import type { Permissions } from './permissions.js';

/** The cell that a call needs, on this machine. */
export interface Plan {
  spec: CellSpec;
  source: CellSource;
  unenforced: Guarantee[];
  /** Present if the cell has a doorway. */
  openProxy?: () => CellProxy;
}

interface Place {
  workspace: Workspace;
  snapshot: Snapshot;
  /** The call's own. */
  env?: Record<string, string>;
  packages?: InstalledPackages;
}

export type InstalledPackages = Partial<Record<PackageKind, CacheEntry>>;

/** Meets a call's permissions with what this machine has. */
export async function planCell(
  permissions: Permissions,
  { workspace, snapshot, env = {}, packages = {} }: Place,
  machine: Machine,
  { cells, stages }: Factories,
): Promise<Plan> {
  const { settings } = workspace;
  const { sandboxDir } = settings;
  const { runtime } = cells;
  const [writable, network] = [!permissions.withheld.writes, !permissions.withheld.network];
  const [language, { proxy }] = [LANGUAGES[permissions.language], permissions];

  // The first call's three slow starts overlap. A missing backend is reported before a missing interpreter.
  cells.watchdog.start().catch(() => undefined);
  const finding = findInterpreters(machine, settings, language, packages);
  finding.catch(() => undefined);
  const choice = await machine.chooseBackend(runtime, sandboxDir);
  const { backend, unenforced } = checkBackend(choice, machine.settings.require, {
    sandboxDir,
    writable,
    network,
    proxy,
  });
  const [own, ...companions] = await finding;

  const overlays = backend.supportOverlays?.(runtime);
  const canShow = await proveDirectory(backend, runtime, sandboxDir);
  const staging = await stages.choose(workspace, snapshot, { writable, canShow, overlays, backend });
  const repairs = runtime.provide(await language.loadRunner());
  const { openProxy, ...extras } = await planExtras(proxy, packages, settings, runtime);
  // What was imported ahead would not fit another version of one of its packages.
  const preload = packages.python?.replacesOwn ? {} : machine.settings.preload;

  const { atStart, allowsSpare } = splitEnvironment(settings.env, env);
  const readPaths = [...permissions.readPaths, ...[own, ...companions].flatMap((each) => each.readPaths)];
  // A spare's PATH would name a companion in the sandbox by a path that its stage then leaves.
  const fixedAtStart = staging.moves ? [own, ...companions] : [own];
  const spec: CellSpec = {
    runner: language.runner,
    executables: [own.executable, ...companions.map(({ executable }) => executable)],
    command: language.command(permissions.limits),
    preload,
    sandboxDir,
    readPaths,
    network,
    ...extras,
    env: atStart,
    canWait: allowsSpare && !fixedAtStart.some(({ executable }) => isInside(executable, sandboxDir)),
    parent: backend.forks && own.parents?.[preload.python?.length ? 'preloading' : 'plain'],
    maxProcesses: backend.capsProcesses && permissions.limits.maxProcesses,
    identities: [
      `${cells.lease.id}:${repairs}`,
      staging.key,
      ...[...readPaths, ...Object.values(extras.packages)].map(identify),
    ],
  };
  return { spec, source: { factory: cells, backend, staging }, unenforced, openProxy };
}

/** A cell's proxy and its packages. For one that has neither, nothing is loaded. */
export async function planExtras(
  grant: ProxyGrant | undefined,
  { python, node }: InstalledPackages,
  settings: WorkspaceSettings,
  runtime: RuntimeFolder,
): Promise<Pick<CellSpec, 'proxy' | 'packages'> & Pick<Plan, 'openProxy'>> {
  if (node) runtime.install((await import('../generated/node-packages.js')).NODE_PACKAGES);
  const packages = { ...(python && { python: python.files }), ...(node && { node: node.files }) };
  if (!grant) return { packages };
  const { prepareProxy } = await import('../network/prepare-proxy.js');
  return { packages, ...(await prepareProxy(grant, settings, runtime)) };
}

/** Throws unless the backend can hold this call to all that the executor requires. */
export function checkBackend(
  choice: Choice,
  required: Guarantee[],
  { sandboxDir, writable, network, proxy }: Pick<WorkspaceSettings, 'sandboxDir' | 'writable' | 'network' | 'proxy'>,
): { backend: Backend; unenforced: Guarantee[] } {
  const { backend } = choice;
  if (!backend) throw refuseUnisolated(choice);
  const exposed = backend.programs.find((program) => isInside(program, sandboxDir));
  if (exposed && writable) {
    const message = `The sandbox holds "${exposed}", which the host runs unconfined, so no tool may write there.`;
    throw new Refusal({ code: 'unavailable', message, hint: 'Choose a narrower sandboxDir.' });
  }
  if (proxy?.list && !backend.doorways) {
    throw new Refusal({
      code: 'unavailable',
      message: `An allow-list needs namespaces, bubblewrap or landlock: ${backend.name} cannot hold a tool to one.`,
      ...advise({ host: 'Grant no network, or all of it.', option: 'isolation' }, "use isolation: 'auto' on Linux"),
    });
  }
  const unenforced = [...backend.unenforced, ...((network && backend.unenforcedOnline) || [])];
  const missing = unenforced.filter((guarantee) => required.includes(guarantee)).join(', ');
  if (missing)
    throw refuseUnisolated({
      advice: [`With network: true, ${backend.name} does not enforce ${missing} here. Require less.`],
    });
  return { backend, unenforced };
}

/** The language's own, then those of its companions that the host has, and any other that has packages. */
async function findInterpreters(
  machine: Machine,
  context: WorkspaceSettings,
  language: Language,
  packages: InstalledPackages,
): Promise<[Interpreter, ...Interpreter[]]> {
  const own = await machine.findInterpreter(language.interpreter, context);
  const others = PACKAGE_KINDS.filter((kind) => packages[kind] && kind !== language.interpreter);
  return [own, ...(await findPresent(machine, context, [...new Set([...language.companions, ...others])]))];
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
export function identify(path: string): string {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return [stats?.dev, stats?.ino, stats?.birthtimeMs].join(':');
  } catch {
    return '';
  }
}
