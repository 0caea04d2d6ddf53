import fs from 'node:fs';
import { isInside } from '../files/paths.js';
import type { Layout, Policy, View } from './backend.js';
import { listSystemSettings } from './system-settings.js';
import { findVisiblePaths } from './visible-paths.js';

const OURS = '/inline-tool';
const SHARED_SCRATCH = ['/tmp', '/dev/shm'];

/** One step in building a cell's file system. An `empty` folder is made read-only once all steps are done. */
export type Mount = { at: string } & (
  | { kind: 'read'; source: string; isOptional?: true }
  | { kind: 'write'; source: string }
  | { kind: 'link'; target: string }
  | { kind: 'empty' }
  | Extract<View, { kind: 'overlay' }>
);

export function locateMounted({ sandboxDir }: Policy): Layout {
  const [job, scratch, runtime] = [`${OURS}/job`, `${OURS}/scratch`, `${OURS}/runtime`];
  return { workingDir: sandboxDir, job, scratch, runtime, aliases: SHARED_SCRATCH };
}

/** A cell's whole file system but /proc and its devices, outer mounts first. */
export function planMounts(policy: Policy): Mount[] {
  const { sandboxDir, folder } = policy;
  const layout = locateMounted(policy);
  const visible = findVisiblePaths(policy);
  const isFree = (path: string): boolean =>
    !['/dev', '/proc', OURS].includes(path) && !isInside(path, sandboxDir) && !isInside(path, '/proc');
  const roots = visible.roots.flatMap((root) => (root === '/' ? listRoot(visible.links) : [root])).filter(isFree);
  const isCovered = (path: string): boolean => roots.some((root) => isInside(path, root));
  const links = [...visible.links].filter(([link]) => isFree(link) && !isCovered(link));
  const holes = visible.holes.filter(isFree);
  const isInHole = (path: string): boolean => holes.some((hole) => isInside(path, hole));

  // The folders that lead to a mount under /tmp would be scratch space, where "../x" would seem to be written.
  const inner = [sandboxDir, ...roots, ...links.map(([link]) => link)];
  const ways = new Set(inner.flatMap((path) => /^(\/tmp|\/dev\/shm)\/[^/]+(?=\/)/.exec(path)?.[0] ?? []));
  const settings = new Set(listSystemSettings(policy.network));
  const { view } = policy;

  fs.mkdirSync(`${folder}/scratch/shared`);
  return [
    { kind: 'read', source: policy.runtime.folder, at: layout.runtime },
    { kind: 'read', source: `${folder}/job`, at: layout.job },
    { kind: 'write', source: `${folder}/scratch`, at: layout.scratch },
    ...SHARED_SCRATCH.map((at): Mount => ({ kind: 'write', source: `${folder}/scratch/shared`, at })),
    ...[...ways].filter((way) => !isCovered(way)).map((at): Mount => ({ kind: 'empty', at })),
    ...roots.filter((root) => !isInHole(root)).map((root) => show(root, settings.has(root), policy)),
    ...links.map(([at, target]): Mount => ({ kind: 'link', target, at })),
    ...holes.map((at): Mount => ({ kind: 'empty', at })),
    ...roots.filter(isInHole).map((root) => show(root, false, policy)),
    view.kind === 'overlay'
      ? { ...view, at: sandboxDir }
      : { kind: view.writable ? 'write' : 'read', source: view.source, at: sandboxDir },
  ];
}

/**
 * A root that has vanished since it was found is left out. Each mount adds a quarter of a millisecond to a cold call,
 * so the system's small files are links to copies.
 */
function show(root: string, isSetting: boolean, { runtime }: Policy): Mount {
  const stats = isSetting ? fs.statSync(root, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || !(stats.mode & 0o004)) return { kind: 'read', source: root, at: root, isOptional: true };
  const copy = `system/${stats.ino}-${stats.ctimeMs}`;
  if (!runtime.knows(copy)) runtime.install({ [copy]: fs.readFileSync(root) });
  return { kind: 'link', target: `${OURS}/runtime/${copy}`, at: root };
}

/** The root itself cannot be bound, as our own mounts need places in it. */
function listRoot(links: Map<string, string>): string[] {
  return fs.readdirSync('/', { withFileTypes: true }).flatMap((entry) => {
    const path = `/${entry.name}`;
    if (entry.isSymbolicLink()) links.set(path, fs.readlinkSync(path));
    return entry.isDirectory() || entry.isFile() ? [path] : [];
  });
}
