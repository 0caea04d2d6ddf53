import fs from 'node:fs';
import { basename } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { waitForPlace } from '../base/abort.js';
import { listSome } from '../base/clip-text.js';
import { Refusal, type ToolError } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import type { PackageKind } from '../tool/dependencies.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import { type CacheEntry, provideEntry } from './cache.js';
import { type Installer, type InstallReport, refuseInSandbox } from './installer.js';
import { planNpm } from './npm.js';
import { planPip } from './pip.js';

const KINDS = {
  python: { title: 'Python', plan: planPip, source: 'pythonIndex' },
  node: { title: 'Node', plan: planNpm, source: 'npmRegistry' },
} as const;

/** At once, for one executor. */
const MAX_INSTALLS = 2;

export interface PackageOrder {
  kind: PackageKind;
  requirements: string[];
  executable: string;
  settings: WorkspaceSettings;
  runtime: RuntimeFolder;
  signal?: AbortSignal;
  /** Runs an installer in a cell, and moves what it has made to `files`. */
  confine: (installer: Installer, executable: string, files: string) => Promise<InstallReport>;
}

/** One list of packages for one interpreter, from the cache or into it. */
export function providePackages(order: PackageOrder): Promise<CacheEntry> {
  const { kind, settings, runtime, signal, confine } = order;
  const { sandboxDir, stateDir, install } = settings;
  const { title, plan, source } = KINDS[kind];
  const requirements = [...new Set(order.requirements)].sort();
  const real = fs.realpathSync(order.executable);
  // Of a virtualenv in the sandbox, the installer gets only the Python behind it.
  const usesOwn = !isInside(order.executable, sandboxDir);
  const executable = usesOwn ? order.executable : real;
  const identity = [kind, executable, real, usesOwn, process.arch, install[source] ?? null, requirements];
  const named = `${title} ${requirements.length === 1 ? 'package' : 'packages'} ${listSome(requirements)}`;

  return provideEntry(identity, { stateDir, runtime, signal }, async (files) => {
    refuseInSandbox(real, sandboxDir);
    const installer = plan({ requirements, executable, usesOwn, sandboxDir, source: install[source] });
    const readPaths = installer.readPaths.filter(
      (path) => fs.existsSync(path) && !isInside(sandboxDir, findRealPath(path)),
    );
    for (const path of readPaths) refuseInSandbox(path, sandboxDir);
    using place = { [Symbol.dispose]: await waitForPlace(await runtime.once('installs', createLimit), signal) };
    install.onProgress?.(`Installing the ${named}…`);
    const start = performance.now();
    const report = await confine({ ...installer, readPaths }, executable, files);
    if (report.problem) throw refuse(kind, named, report);
    install.onProgress?.(`Installed in ${((performance.now() - start) / 1000).toFixed(1)} s.`);
    return { reliesOn: report.reliesOn ?? [], replacesOwn: report.replacesOwn ?? false };
  });
}

function createLimit(): Promise<LimitFunction> {
  return Promise.resolve(pLimit(MAX_INSTALLS));
}

function refuse(kind: PackageKind, named: string, { cause = 'other', problem = '' }: InstallReport): Refusal {
  const option = `install.${KINDS[kind].source}`;
  const cures: Record<typeof cause, Pick<ToolError, 'hint' | 'remedy'>> = {
    name: advise({ tool: 'Check the name and the version, or do without that package.' }),
    other: advise({ tool: 'Ask for other versions, or for fewer packages.' }),
    index: advise({ host: "Check the host's network and its settings for pip and npm.", option }, `set ${option}`),
    installer: advise({ host: 'Install pip for that Python ("apt-get install python3-pip").' }),
  };
  // A token may be in a URL's user, its path or its query. The last name in the path is the package's.
  const shown = problem
    .slice(0, 2000)
    .replace(/(?<=:\/\/)[^\s/]*@/g, '')
    .replace(/(?<=:\/\/[^\s/]*|url: )\/[^\s)'"]*/g, (path) => `/…/${basename(path.replace(/\?.*/, ''))}`)
    .slice(0, 600);
  return new Refusal({
    code: 'unavailable',
    message: `The ${named} could not be installed: ${shown}.`,
    ...cures[cause],
  });
}
