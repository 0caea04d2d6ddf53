import { Shelf } from './artifacts/shelf.js';
import { Budget } from './budget.js';
import type { TurnSettings } from './options.js';
import { preparePrompt } from './prepare.js';
import { ReplayControl } from './replay.js';
import type { Sdk } from './sdk.js';
import { openToolbox, type Toolbox } from './tools/toolbox.js';
import type { TurnParts } from './turn-parts.js';
import { TurnState } from './turn-state.js';

export interface Turn extends TurnParts {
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
