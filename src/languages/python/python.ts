import type { Language } from '../language.js';

export const python: Language = {
  interpreter: 'python',
  companions: [],
  codeFile: 'tool.py',
  loadRunner: async () => (await import('../../generated/python-runner.js')).PYTHON_RUNNER,
  start: ({ executable, runtime, cache, preload }) => [
    ...[executable, '-B', '-u', `${runtime}/python/main.py`],
    ...[cache?.kept ?? '', cache?.fresh ?? '', ...(preload?.python ?? [])],
  ],
};
