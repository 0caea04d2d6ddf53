import type { Language } from '../language.js';

export const python: Language = {
  runner: 'python',
  interpreter: 'python',
  companions: [],
  codeFile: 'tool.py',
  loadRunner: async () => (await import('../../generated/python-runner.js')).PYTHON_RUNNER,
  command: () => ({ wrapper: [], flags: ['-B', '-u'] }),
  runnerArgs: ({ runtime, cache, preload }) => [
    `${runtime}/python/main.py`,
    ...[cache?.kept ?? '', cache?.fresh ?? '', ...(preload?.python ?? [])],
  ],
  session: {
    args: ({ runtime }) => [`${runtime}/python/session.py`],
    takesSignal: true,
    stopLine: '{"stop":true}',
    graceMs: 1000,
    mayDefine: /\b(def|class|lambda|for)\b/,
  },
};
