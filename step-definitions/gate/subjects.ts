export const GATE_SUBJECTS = [] as const;
