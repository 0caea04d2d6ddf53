import { ancestorsOf } from '../files/paths.js';
import { createScope } from '../files/scope.js';
import type { Evidence } from './adapters/host-adapter.js';
import type { Outcome } from './assertions/check-assertions.js';
import { type Change, envDiff, scan, type Snapshot } from './files/snapshot.js';

interface Scene {
  dir: string;
  fixture: Snapshot;
  /** Whether an assertion rests on the changes, which is worth reading the workspace for. */
  areJudged: boolean;
}

/** What an attempt changed. An adapter whose `writes` miss what the workspace shows has not seen them all. */
export async function findChanges(evidence: Evidence, scene: Scene): Promise<Outcome> {
  const { dir, areJudged } = scene;
  const { writes } = evidence;
  if (!writes) return { dir, evidence, changes: await observeChanges(scene) };
  const missed = areJudged ? findMissed(writes, await observeChanges(scene)) : [];
  if (missed.length === 0) return { dir, evidence, changes: writes };
  return { dir, evidence: { ...evidence, writes: undefined }, changes: [...writes, ...missed] };
}

/** Only a file that kept its size has to be read to tell whether it changed. */
async function observeChanges({ dir, fixture }: Scene): Promise<Change[]> {
  const before = new Map([...fixture].map(([path, entry]) => [path, { ...entry, mode: entry.mode & 0o777 }]));
  return envDiff(before, await scan(dir, { hashes: (path, size) => before.get(path)?.size === size }));
}

/** A list need not name caches, the folders that were made for what it names, or what a deleted folder held. */
function findMissed(writes: Change[], observed: Change[]): Change[] {
  const scope = createScope({});
  const known = new Set([...writes, ...observed.filter(({ path }) => scope.isIgnored(path))].map(({ path }) => path));
  const parents = new Set([...known].flatMap(ancestorsOf));
  const deleted = new Set(writes.flatMap(({ path, kind }) => (kind === 'deleted' ? [path] : [])));
  const isImplied = ({ path, kind }: Change): boolean =>
    kind === 'added' ? parents.has(path) : kind === 'deleted' && ancestorsOf(path).some((each) => deleted.has(each));
  return observed.filter((change) => !known.has(change.path) && !isImplied(change));
}
