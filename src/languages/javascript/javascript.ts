import { MIB } from '../../tool/limits.js';
import { deriveBackstops, type Language, spellBackstops } from '../language.js';

export const javascript: Language = {
  interpreter: 'node',
  companions: [],
  codeFile: 'tool.js',
  loadRunner: async () => (await import('../../generated/javascript-runner.js')).JAVASCRIPT_RUNNER,
  // Node cannot set its own limits, so a shell does it first.
  start: ({ executable, runtime, limits, preload }) => [
    ...['/bin/sh', '-c', `${spellBackstops(deriveBackstops(limits))} exec "$@"`, 'sh'],
    executable,
    // V8 lets garbage pile up to this size, so it has to lie below the limit.
    `--max-old-space-size=${Math.max(16, Math.floor((0.8 * limits.maxMemoryBytes) / MIB))}`,
    `${runtime}/javascript/main.cjs`,
    ...(preload ? ['preload'] : []),
  ],
};
