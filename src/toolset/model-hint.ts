import type { ToolError } from '../index.js';

const NOT_YOURS = 'No change to the call will help. Do without it, or tell the user.';

/** A model can change its code and its arguments, but neither the host's options nor its machine. */
export function findModelHint({ code, hint, remedy }: ToolError): string | undefined {
  if (code === 'internal') return 'The fault is not in the call. Try once more, and tell the user if it fails again.';
  if (remedy) return remedy.tool ?? NOT_YOURS;
  return code === 'unavailable' || (code === 'invalid-tool' && hint) ? NOT_YOURS : hint;
}
