import type { CellSetup } from '../../cell/cell-setup.js';
import type { Guarantee } from '../../sandbox/backend.js';
import type { Permissions } from '../permissions.js';

/** What a call was held to, and where its cell saw things. */
export interface Confinement extends Pick<CellSetup, 'spec' | 'backend' | 'layout'> {
  permissions: Permissions;
  unenforced: Guarantee[];
}
