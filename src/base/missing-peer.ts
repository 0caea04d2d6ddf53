import { InlineToolError } from './errors.js';

/** Turns the failure to load an optional peer, given as `name@major`, into an error with the install command. */
export function explainMissingPeer(error: unknown, feature: string, peer: string): unknown {
  const name = peer.slice(0, peer.lastIndexOf('@'));
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (!code.endsWith('MODULE_NOT_FOUND') || !message.includes(`'${name}`)) return error;
  const cure = `${feature} needs the package "${name}". Install it beside this one: npm install ${peer}`;
  return new InlineToolError('unavailable', cure, { cause: error });
}
