import type { Shelf } from './artifacts/shelf.js';
import type { Budget } from './budget.js';
import type { TurnSettings } from './options.js';
import type { Prompt } from './prepare.js';
import type { ReplayControl } from './replay.js';
import type { Sdk } from './sdk.js';
import type { TurnState } from './turn-state.js';

/** The collaborators of one turn that its tools work with. Nothing here is shared with another. */
export interface TurnParts {
  sdk: Sdk;
  settings: TurnSettings;
  budget: Budget;
  state: TurnState;
  prompt: Prompt;
  shelf: Shelf;
  replay: ReplayControl;
}
