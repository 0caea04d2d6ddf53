import type { CellSetup } from '../../cell/cell-setup.js';
import type { Guarantee } from '../../sandbox/backend.js';
import type { PackageList } from '../package-list.js';
import type { Permissions } from '../permissions.js';

/** What a call was held to, and where its cell saw things. */
export interface Confinement extends Pick<CellSetup, 'spec' | 'backend' | 'layout'> {
  permissions: Permissions;
  packages: PackageList;
  /** The skill's folder. */
  root?: string;
  unenforced: Guarantee[];
}
