import type { Stage } from '../../cell/stage.js';
import type { View } from '../../sandbox/backend.js';
import { Pin } from './pin.js';

/** A call that cannot write needs no stage, only a view. */
export function createReadOnlyStage(view: View, sandboxDir: string): Stage {
  const pin = new Pin(sandboxDir);
  return {
    view,
    isIntact: () => pin.holds(),
    begin: () => Promise.resolve(),
    collect: () => Promise.resolve({ changes: [] }),
    dispose: () => {
      pin.release();
      return Promise.resolve();
    },
  };
}
