import { splitLines } from './clean-source.js';

const WIDE: Partial<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A script's bytes with no byte order mark and with "\n" between lines, or undefined if they are so already. */
export function cleanScript(bytes: Buffer): Buffer | undefined {
  const wide = WIDE[bytes.toString('hex', 0, 2)];
  // Latin-1 keeps every byte, in whichever encoding the script really is.
  const text = (wide ? Buffer.from(new TextDecoder(wide).decode(bytes)) : bytes).toString('latin1');
  // What follows a self-extracting script is no text.
  if (text.includes('\0') || !(wide ?? /^\xEF\xBB\xBF|\r/.test(text))) return undefined;
  return Buffer.from(splitLines(text.replace(/^\xEF\xBB\xBF/, '')).join('\n'), 'latin1');
}
