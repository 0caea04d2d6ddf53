export { ArtifactStore } from './artifacts/artifact-store.js';
export type { TurnResult } from './turn-result.js';
export type { TurnHooks } from './hooks.js';
export type { TurnOptions } from './options.js';
export { runTurn } from './run-turn.js';
