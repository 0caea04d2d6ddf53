import { splitLines } from './clean-source.js';

const WIDE: Partial<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*('[^'\n]*'|"[^"\n]*"|[^\s;&|<>()]+)/g;

/** A script's bytes with no byte order mark and with "\n" between lines, or undefined if they are so already. */
export function cleanScript(bytes: Buffer, isShell: boolean): Buffer | undefined {
  const wide = WIDE[bytes.toString('hex', 0, 2)];
  // Latin-1 keeps every byte, in whichever encoding the script really is.
  const text = (wide ? Buffer.from(new TextDecoder(wide).decode(bytes)) : bytes).toString('latin1');
  // What follows a self-extracting script is no text.
  if (text.includes('\0') || !(wide ?? /^\xEF\xBB\xBF|\r/.test(text))) return undefined;
  const body = text.replace(/^\xEF\xBB\xBF/, '');
  const holdsData = isShell && keepsReturns(body);
  const cleaned = Buffer.from(holdsData ? body : splitLines(body, isShell).join('\n'), 'latin1');
  return cleaned.equals(bytes) ? undefined : cleaned;
}

/** Between a first and a last LF, a shell script's CRLF is data. So is the last of a here-document that ends the file. */
function keepsReturns(script: string): boolean {
  const isBare = (at: number): boolean => at >= 0 && script[at - 1] !== '\r';
  const last = script.lastIndexOf('\n');
  const delimiters = [...script.matchAll(HERE_DOCUMENT)].map(([, word]) => word?.replace(/['"\\]/g, ''));
  return isBare(script.indexOf('\n')) && (isBare(last) || delimiters.includes(script.slice(last + 1).trim()));
}
