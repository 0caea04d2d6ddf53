import { isInContainer } from '../../base/container.js';
import { readProc } from '../processes.js';

/** What most likely stands in the way, on a machine where a user namespace has failed. */
export function findNamespaceObstacle(): 'apparmor' | 'container' | 'kernel' {
  if (readProc('/proc/sys/kernel/apparmor_restrict_unprivileged_userns')?.trim() === '1') return 'apparmor';
  return isInContainer() ? 'container' : 'kernel';
}
