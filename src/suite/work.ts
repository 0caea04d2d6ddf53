import type { DiskFolder } from './files/folder.js';
import type { RunSettings } from './run-options.js';
import type { Suite } from './suite.js';
import type { Tally } from './tally.js';

/** A run that is under way. */
export interface Work {
  id: string;
  suite: Suite;
  fixtures: ReadonlyMap<string | undefined, DiskFolder>;
  settings: RunSettings;
  tally: Tally;
  signal: AbortSignal;
}
