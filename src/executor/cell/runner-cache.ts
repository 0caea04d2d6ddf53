import fs from 'node:fs';
import { keyOf } from '../../workspace/state/state-folder.js';
import type { Blueprint } from '../blueprint.js';

// Compiling the Python runner would be a sixth of a cold call. The first cell of an interpreter does it, and the host
// takes the result before that cell has its job. A cell that could not be a spare may have loaded a tool's files by
// then, so it neither gives nor gets a cache.

export function locateCache(
  blueprint: Blueprint,
  at: { runtime: string; scratch: string },
): { kept: string; fresh: string } | undefined {
  if (blueprint.spareKey === undefined) return undefined;
  return { kept: `${at.runtime}/${nameCache(blueprint)}`, fresh: `${at.scratch}/cache` };
}

export function keepCache(blueprint: Blueprint, cellFolder: string): void {
  const cache = locateCache(blueprint, { runtime: blueprint.depot.runtime.folder, scratch: `${cellFolder}/scratch` });
  if (!cache || !fs.existsSync(cache.fresh)) return;
  if (fs.existsSync(cache.kept)) fs.rmSync(cache.fresh, { recursive: true });
  else blueprint.depot.runtime.adopt(cache.fresh, nameCache(blueprint));
}

function nameCache({ interpreters }: Blueprint): string {
  return `cache-${keyOf(interpreters[0].executable)}`;
}
