import { Shelf } from './artifacts/shelf.js';
import { Budget } from './budget.js';
import type { TurnSettings } from './options.js';
import { preparePrompt, type Prompt } from './prepare.js';
import { ReplayControl } from './replay.js';
import type { Sdk } from './sdk.js';
import { openToolbox, type Toolbox } from './tools/toolbox.js';
import { TurnState } from './turn-state.js';

/** The collaborators of one turn. Nothing here is shared with another. */
export interface Turn {
  sdk: Sdk;
  settings: TurnSettings;
  budget: Budget;
  state: TurnState;
  prompt: Prompt;
  shelf: Shelf;
  replay: ReplayControl;
  toolbox: Toolbox;
}

export function startTurn(sdk: Sdk, settings: TurnSettings, start: number): Turn {
  const prompt = preparePrompt(settings);
  const budget = new Budget(settings.budget, start, settings.signal);
  const state = new TurnState(budget, settings.hooks.onProblem);
  const parts = {
    sdk,
    settings,
    budget,
    state,
    prompt,
    shelf: new Shelf(settings, state),
    replay: new ReplayControl(),
  };
  return { ...parts, toolbox: openToolbox(parts) };
}
