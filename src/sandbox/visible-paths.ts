import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';
import { isInside } from '../files/paths.js';
import type { Policy } from './backend.js';
import { listSystemSettings } from './system-settings.js';

const MAX_LINKS = 40;

// Not all of /usr, where container images keep the application and its secrets.
const PROGRAM_FOLDERS = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'share', 'include'];

/** The system's programs and libraries, which every tool may read. */
export function listSystemPaths(network: boolean): string[] {
  return [
    ...['/usr', '/usr/local'].flatMap((prefix) => PROGRAM_FOLDERS.map((name) => `${prefix}/${name}`)),
    ...['/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'],
    ...listSystemSettings(network),
  ];
}

export interface VisiblePaths {
  /** Real paths that exist, none inside another unless it lies in a hole. */
  roots: string[];
  /** The links on the way to them, by their own real place. */
  links: Map<string, string>;
  /** The hidden folders that lie inside a root. */
  holes: string[];
}

/** All that a cell may read besides the sandbox and our own files. */
export function findVisiblePaths(policy: Policy): VisiblePaths {
  const { readPaths, hiddenPaths, packagePaths = [], network, runtime } = policy;
  const system = traceSystem(runtime);
  const links = new Map(system.links);
  const own = [...(network ? listSystemPaths(true).filter((path) => !system.given.has(path)) : []), ...readPaths];
  const found = [...system.found, ...own.flatMap((path) => tracePath(path, links) ?? [])];
  const roots: string[] = [];
  for (const path of found.sort()) {
    const covers = (folder: string): boolean => isInside(path, folder);
    if (!roots.some(covers) && !hiddenPaths.some(covers)) roots.push(path);
  }
  const holes = hiddenPaths.filter((path) => roots.some((root) => isInside(path, root)) && fs.existsSync(path));
  return { roots: [...roots, ...packagePaths], links, holes };
}

interface SystemTrace {
  given: Set<string>;
  found: string[];
  links: Map<string, string>;
  madeAt: number;
}

const SYSTEM_TRACE_MS = 10_000;
const systemTraces = new WeakMap<object, SystemTrace>();

/** Tracing the system's paths is a millisecond of a cold call, and they seldom move. An empty folder needs no mount. */
function traceSystem(owner: object): SystemTrace {
  const known = systemTraces.get(owner);
  if (known && performance.now() - known.madeAt < SYSTEM_TRACE_MS) return known;
  const [given, links] = [listSystemPaths(false), new Map<string, string>()];
  const isEmpty = (path: string): boolean =>
    path.startsWith('/usr/local/') && new DiskTree(path, false).list('', 1).length === 0;
  const found = given.flatMap((path) => (isEmpty(path) ? [] : (tracePath(path, links) ?? [])));
  const trace = { given: new Set(given), found, links, madeAt: performance.now() };
  systemTraces.set(owner, trace);
  return trace;
}

/** Like `realpath`, but notes each link that it follows. Returns undefined if the path leads nowhere. */
export function tracePath(path: string, links = new Map<string, string>()): string | undefined {
  const steps = path.split('/').reverse();
  const followed: [string, string][] = [];
  let at = '/';
  try {
    for (let name = steps.pop(); name !== undefined; name = steps.pop()) {
      const next = join(at, name);
      const stats = next === at ? 'same' : fs.lstatSync(next, { throwIfNoEntry: false });
      if (!stats || followed.length > MAX_LINKS) return undefined;
      if (stats === 'same' || !stats.isSymbolicLink()) {
        at = next;
        continue;
      }
      const target = fs.readlinkSync(next);
      followed.push([next, target]);
      steps.push(...target.split('/').reverse());
      at = target.startsWith('/') ? '/' : dirname(next);
    }
  } catch {
    return undefined;
  }
  for (const [link, target] of followed) links.set(link, target);
  return at;
}

/** For a backend that can only allow: replaces each root that holds a hole by what lies around that hole. */
export function splitAround(roots: string[], holes: string[]): string[] {
  return roots.flatMap((root) => {
    if (holes.includes(root)) return [];
    if (!holes.some((hole) => isInside(hole, root))) return [root];
    const entries = fs.readdirSync(root, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink());
    return splitAround(
      entries.map(({ name }) => join(root, name)),
      holes,
    );
  });
}
