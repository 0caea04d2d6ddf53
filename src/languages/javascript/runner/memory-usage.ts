import { createRequire } from 'node:module';
import type * as V8 from 'node:v8';

/**
 * Under Landlock only a cell's first process can read its own /proc entry, so in the others `process.memoryUsage()`
 * throws. Vitest's workers call it after each file, and then never answer.
 */
export function mendMemoryUsage(): void {
  try {
    process.memoryUsage.rss();
  } catch {
    const rss = (): number => process.resourceUsage().maxRSS * 1024;
    const measure = (): NodeJS.MemoryUsage => {
      // Loading it would slow the start of every process.
      const { getHeapStatistics } = createRequire(process.execPath)('node:v8') as typeof V8;
      const { total_heap_size: heapTotal, used_heap_size: heapUsed, external_memory: external } = getHeapStatistics();
      return { rss: rss(), heapTotal, heapUsed, external, arrayBuffers: 0 };
    };
    process.memoryUsage = Object.assign(measure, { rss });
  }
}
