import fs from 'node:fs';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import { keyOf } from '../state/state-folder.js';
import type { CellSpec } from './cell-spec.js';

// Compiling the Python runner would be a sixth of a cold call. The first cell of an interpreter does it, and the host
// takes the result before that cell has its job. A cell that could not be a spare may have loaded a tool's files by
// then, so it neither gives nor gets a cache.

export function locateCache(
  spec: CellSpec,
  at: { runtime: string; scratch: string },
): { kept: string; fresh: string } | undefined {
  if (!spec.canWait) return undefined;
  return { kept: `${at.runtime}/${nameCache(spec)}`, fresh: `${at.scratch}/cache` };
}

export function keepCache(spec: CellSpec, runtime: RuntimeFolder, cellFolder: string): void {
  const cache = locateCache(spec, { runtime: runtime.folder, scratch: `${cellFolder}/scratch` });
  if (!cache || !fs.existsSync(cache.fresh)) return;
  if (fs.existsSync(cache.kept)) fs.rmSync(cache.fresh, { recursive: true });
  else runtime.adopt(cache.fresh, nameCache(spec));
}

function nameCache({ executables }: CellSpec): string {
  return `cache-${keyOf(executables[0])}`;
}
