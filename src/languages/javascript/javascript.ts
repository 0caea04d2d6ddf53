import { MIB } from '../../base/limits.js';
import { deriveRlimits, type Language, toUlimitCommands } from '../language.js';

export const javascript: Language = {
  runner: 'javascript',
  interpreter: 'node',
  companions: [],
  codeFile: 'tool.js',
  loadRunner: async () => (await import('../../generated/javascript-runner.js')).JAVASCRIPT_RUNNER,
  command: (limits) => ({
    // Node cannot set its own limits, so a shell does it first.
    wrapper: ['/bin/sh', '-c', `${toUlimitCommands(deriveRlimits(limits))} exec "$@"`, 'sh'],
    // V8 lets garbage pile up to this size, so it has to lie below the limit.
    flags: [`--max-old-space-size=${Math.max(16, Math.floor((0.8 * limits.maxMemoryBytes) / MIB))}`],
  }),
  runnerArgs: ({ runtime, preload }) => [`${runtime}/javascript/main.cjs`, ...(preload ? ['preload'] : [])],
};
