export const SUITE_SUBJECTS = ['suite', 'run', 'first case', 'progress', 'comparison', 'worker'] as const;
