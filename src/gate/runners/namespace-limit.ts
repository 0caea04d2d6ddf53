/** Starts the error that `cell/node/typescript.ts` throws for code that it would otherwise drop. */
export const NAMESPACE_LIMIT = 'The gate cannot run a TypeScript namespace that holds code';
