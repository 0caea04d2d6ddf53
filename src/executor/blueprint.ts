import fs from 'node:fs';
import { dirname } from 'node:path';
import type { Interpreter } from '../languages/interpreters.js';
import type { Language } from '../languages/language.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Backend, Guarantee } from '../sandbox/backend.js';
import { refuseUnisolated } from '../sandbox/isolation.js';
import { proveDirectory } from '../sandbox/probe/prove-directory.js';
import { isShortage, Refusal } from '../tool/errors.js';
import type { Limits } from '../tool/limits.js';
import type { Staging } from '../workspace/staging/stager.js';
import type { Base } from '../workspace/target.js';
import { isInside } from '../workspace/tree/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Depot } from './depot.js';
import { splitEnvironment } from './environment.js';
import type { Plan } from './plan.js';
import type { Services } from './services.js';

/** All that goes into starting a cell, and nothing of the job. */
export interface Blueprint {
  /** Cells with the same key can stand in for one another. Absent if a cell must not start before its job. */
  spareKey?: string;
  depot: Depot;
  backend: Backend;
  unenforced: Guarantee[];
  staging: Staging;
  language: Language;
  /** The language's own comes first. */
  interpreters: [Interpreter, ...Interpreter[]];
  sandboxDir: string;
  readPaths: string[];
  network: boolean;
  env: Record<string, string>;
  limits: Limits;
  preload: { python?: string[] };
}

export interface Site {
  depot: Depot;
  workspace: Workspace;
  base: Base;
}

/** Meets a plan with what this machine has. */
export async function drawBlueprint(
  services: Services,
  site: Site,
  plan: Plan,
  callEnv: Record<string, string>,
): Promise<Blueprint> {
  const { depot, workspace, base } = site;
  const { sandboxDir } = workspace.settings;
  const [writable, network] = [!plan.withheld.writes, !plan.withheld.network];
  const language = LANGUAGES[plan.language];
  depot.watchdog.start().catch(() => undefined);
  const [{ backend, unenforced }, interpreters] = await Promise.all([
    findBackend(services, site, writable, network),
    findInterpreters(services, workspace, language).catch((error: unknown) => error as Error),
  ]);
  if (interpreters instanceof Error) throw interpreters;
  const overlays = backend.supportOverlays?.(depot.runtime);
  const canShow = await proveDirectory(backend, depot.runtime, sandboxDir);
  const staging = await depot.stager.choose(workspace, base, { writable, canShow, overlays });
  depot.runtime.install(await language.loadRunner());
  const repairs = depot.runtime.mend();

  const { atStart: env, allowsSpare } = splitEnvironment(workspace.settings.env, callEnv);
  const readPaths = [...plan.readPaths, ...interpreters.flatMap((each) => each.readPaths)];
  const { limits } = plan;
  const words = language.start({ executable: interpreters[0].executable, runtime: '', job: '', limits });
  // A spare must not look at the sandbox before its job, and an interpreter that lives there would.
  const canWait = allowsSpare && !isInside(interpreters[0].executable, sandboxDir);
  const spareKey = canWait
    ? JSON.stringify([depot.lease.id, repairs, staging.key, words, network, env, readPaths.map(identify)])
    : undefined;
  const { preload } = services.settings;
  return {
    spareKey,
    depot,
    backend,
    unenforced,
    staging,
    language,
    interpreters,
    sandboxDir,
    readPaths,
    network,
    env,
    limits,
    preload,
  };
}

/** Where a cell sees a path of the host's. */
export function toCellPath(path: string, sandboxDir: string, workingDir: string): string {
  return isInside(path, sandboxDir) ? workingDir + path.slice(sandboxDir.length) : path;
}

export function listBinDirs({ interpreters, sandboxDir }: Blueprint, workingDir: string): string[] {
  const [own, ...companions] = interpreters;
  const folders = [...companions, own].map(({ executable }) => dirname(toCellPath(executable, sandboxDir, workingDir)));
  // Bash's folder and the system's may hold a python3 and a node too, which must not come before the chosen ones.
  return folders.toSorted(
    (left, right) => Number(/^(\/usr)?\/bin$/.test(left)) - Number(/^(\/usr)?\/bin$/.test(right)),
  );
}

async function findBackend(
  services: Services,
  site: Site,
  writable: boolean,
  network: boolean,
): Promise<Pick<Blueprint, 'backend' | 'unenforced'>> {
  const { sandboxDir } = site.workspace.settings;
  const choice = await services.chooseBackend(site.depot, sandboxDir);
  const { backend } = choice;
  if (!backend) throw refuseUnisolated(choice);
  const exposed = backend.programs.find((program) => isInside(program, sandboxDir));
  if (exposed && writable) {
    const message = `The sandbox holds "${exposed}", which the host runs unconfined, so no tool may write there.`;
    throw new Refusal({ code: 'unavailable', message, hint: 'Choose a narrower sandboxDir.' });
  }
  const unenforced = [...backend.unenforced, ...((network && backend.unenforcedOnline) || [])];
  const missing = unenforced.filter((guarantee) => services.settings.require.includes(guarantee)).join(', ');
  if (missing)
    throw refuseUnisolated({
      advice: [`With network: true, ${backend.name} does not enforce ${missing} here. Require less.`],
    });
  return { backend, unenforced };
}

async function findInterpreters(
  services: Services,
  { settings }: Workspace,
  language: Language,
): Promise<Blueprint['interpreters']> {
  const find = (name: Language['interpreter']): Promise<Interpreter> =>
    services.interpreters.find(
      name,
      settings.interpreters[name] ?? services.settings.interpreters[name],
      settings.sandboxDir,
    );
  const own = await find(language.interpreter);
  const others = await Promise.allSettled(language.companions.map(find));
  const shortage = others.find((other) => other.status === 'rejected' && isShortage(other.reason));
  if (shortage?.status === 'rejected') throw shortage.reason;
  return [own, ...others.flatMap((other) => (other.status === 'fulfilled' ? [other.value] : []))];
}

/** A mount or a rule holds on to an inode, so a spare is stale once the path names another. Numbers recur, births do not. */
function identify(path: string): string {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return [stats?.dev, stats?.ino, stats?.birthtimeMs, path].join(':');
  } catch {
    return path;
  }
}
