import fs from 'node:fs';
import { isInside } from '../../files/paths.js';
import type { Layout, Policy, View } from '../backend.js';
import { findVisiblePaths, listSystemPaths } from '../visible-paths.js';

const OURS = '/inline-tool';
const SHARED_SCRATCH = ['/tmp', '/dev/shm'];

export function locateMounted({ sandboxDir }: Policy): Layout {
  const [job, scratch, runtime] = [`${OURS}/job`, `${OURS}/scratch`, `${OURS}/runtime`];
  return { workingDir: sandboxDir, job, scratch, runtime, aliases: SHARED_SCRATCH };
}

/** bwrap's options for a cell's whole file system, outer mounts first. `devices` are the options for its devices. */
export function listMounts(policy: Policy, devices: string[]): string[] {
  const { sandboxDir, folder } = policy;
  const layout = locateMounted(policy);
  const visible = findVisiblePaths(policy);
  const isFree = (path: string): boolean =>
    !['/dev', '/proc', OURS].includes(path) && !isInside(path, sandboxDir) && !isInside(path, '/proc');
  const roots = visible.roots.flatMap((root) => (root === '/' ? listRoot(visible.links) : [root])).filter(isFree);
  const isCovered = (path: string): boolean => roots.some((root) => isInside(path, root));
  const links = [...visible.links].filter(([link]) => isFree(link) && !isCovered(link));
  const holes = visible.holes.filter(isFree);

  // The folders that lead to a mount under /tmp would be scratch space, where "../x" would seem to be written.
  const inner = [sandboxDir, ...roots, ...links.map(([link]) => link)];
  const ways = new Set(inner.flatMap((path) => /^(\/tmp|\/dev\/shm)\/[^/]+(?=\/)/.exec(path)?.[0] ?? []));
  const sealed = [...[...ways].filter((way) => !isCovered(way)), ...holes];

  fs.mkdirSync(`${folder}/scratch/shared`);
  return [
    ...['--proc', '/proc', '--dev', '/dev', ...devices],
    ...['--ro-bind', policy.runtime.folder, layout.runtime, '--ro-bind', `${folder}/job`, layout.job],
    ...['--bind', `${folder}/scratch`, layout.scratch],
    ...SHARED_SCRATCH.flatMap((path) => ['--bind', `${folder}/scratch/shared`, path]),
    ...sealed.filter((path) => !holes.includes(path)).flatMap((path) => ['--tmpfs', path]),
    ...roots.flatMap((root) => show(root, policy)),
    ...links.flatMap(([link, target]) => ['--symlink', target, link]),
    ...holes.flatMap((path) => ['--tmpfs', path]),
    ...mountView(policy.view, sandboxDir),
    ...[...sealed, '/proc', '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
  ];
}

/**
 * A root that has vanished since it was found is left out. Each mount adds a quarter of a millisecond to a cold call,
 * so the system's small files are links to copies.
 */
function show(root: string, { runtime, network }: Policy): string[] {
  const isSetting = root.startsWith('/etc/') && listSystemPaths(network).includes(root);
  const stats = isSetting ? fs.statSync(root, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || !(stats.mode & 0o004)) return ['--ro-bind-try', root, root];
  const copy = `system/${stats.ino}-${stats.ctimeMs}`;
  if (!runtime.has(copy)) runtime.install({ [copy]: fs.readFileSync(root) });
  return ['--symlink', `${OURS}/runtime/${copy}`, root];
}

function mountView(view: View, at: string): string[] {
  if (view.kind === 'bind') return [view.writable ? '--bind' : '--ro-bind', view.source, at];
  const lowers = view.lowers.flatMap((lower) => ['--overlay-src', lower]);
  return [...lowers, ...(view.upper ? ['--overlay', view.upper.folder, view.upper.work, at] : ['--ro-overlay', at])];
}

/** The root itself cannot be bound, as our own mounts need places in it. */
function listRoot(links: Map<string, string>): string[] {
  return fs.readdirSync('/', { withFileTypes: true }).flatMap((entry) => {
    const path = `/${entry.name}`;
    if (entry.isSymbolicLink()) links.set(path, fs.readlinkSync(path));
    return entry.isDirectory() || entry.isFile() ? [path] : [];
  });
}
