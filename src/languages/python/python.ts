import type { Language } from '../language.js';

export const python: Language = {
  interpreter: 'python',
  companions: [],
  codeFile: 'tool.py',
  loadRunner: async () => (await import('../../generated/python-runner.js')).PYTHON_RUNNER,
  start: ({ executable, layout, preload }) => [
    executable,
    '-B',
    '-u',
    `${layout.runtime}/python/main.py`,
    ...(preload?.python ?? []),
  ],
};
