import type { Backend, Layout, Policy } from '../sandbox/backend.js';
import type { Doorway } from '../sandbox/doorway.js';
import type { CellSpec } from './cell-spec.js';
import type { Stage } from './stage.js';
import type { Watchdog } from './watchdog/watchdog.js';

/** What one cell has around its process. */
export interface CellSetup {
  spec: CellSpec;
  backend: Backend;
  stage: Stage;
  /** On the host. It holds `job` for the cell to read, `scratch` for it to write, and its `stdin`. */
  folder: string;
  /** Where the cell sees those, and the sandbox. */
  layout: Layout;
  watchdog: Watchdog;
  doorway?: Doorway;
}

/** The layout follows the stage, which may move as it begins. */
export function createSetup(parts: Omit<CellSetup, 'layout'>, grants: Omit<Policy, 'view'>): CellSetup {
  return {
    ...parts,
    get layout() {
      return parts.backend.locate({ ...grants, view: parts.stage.view });
    },
  };
}
