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
  session: {
    args: ({ runtime, job }) => [
      // A loop that is cut short leaves Node's stack of async ids uneven, which it would take for a reason to abort.
      '--no-force-async-hooks-checks',
      // V8 would keep the code of every call, at some 3 KB for the smallest.
      '--no-compilation-cache',
      ...[`${runtime}/javascript/session.cjs`, `${job}/stop`],
    ],
    takesSignal: false,
    // Nothing can bring Node back, so it gets longer.
    graceMs: 2500,
    mayDefine: /=>|\{/,
  },
};
