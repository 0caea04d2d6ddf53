export const SUITE_SUBJECTS = [] as const;
