import type { Stage } from '../../cell/stage.js';
import type { View } from '../../sandbox/backend.js';
import { Pin } from './pin.js';

/** A call that cannot write needs no stage, only a view. What `prepare` returns is called when the call is over. */
export function createReadOnlyStage(
  view: View,
  sandboxDir: string,
  prepare?: () => Promise<(() => void) | undefined>,
): Stage {
  const pin = new Pin(sandboxDir);
  let finish: (() => void) | undefined;
  return {
    view,
    isIntact: () => pin.holds(),
    begin: async () => {
      finish = await prepare?.();
    },
    collect: () => Promise.resolve({ changes: [] }),
    dispose: () => {
      pin.release();
      finish?.();
      return Promise.resolve();
    },
  };
}
