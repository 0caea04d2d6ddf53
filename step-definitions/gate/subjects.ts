/** "outcome" is what testAndCommit() gave, and "feedback" what its last repair was told. */
export const GATE_SUBJECTS = ['verdict', 'outcome', 'last attempt', 'feedback', 'web server'] as const;
