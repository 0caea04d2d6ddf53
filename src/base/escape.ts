// Control codes move the cursor or talk to the terminal, direction marks reorder a line, and a lone surrogate stands
// for a byte of a file name that is not UTF-8.
const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Makes a name or a message safe to put inside one of our own lines. */
export function escapeLine(text: string): string {
  return text.replace(UNSAFE, spell);
}

/** The same for text of several lines: it keeps line breaks and tabs. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE, (char) => (char === '\n' || char === '\t' ? char : spell(char)));
}

/** JSON that parses to the same value, and is safe on a terminal too. */
export function toSafeJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE, (char) => (char === '\n' ? char : `\\u${toHex(char, 4)}`));
}

function spell(char: string): string {
  return SHORT[char] ?? (char < '\u0100' ? `\\x${toHex(char, 2)}` : `\\u${toHex(char, 4)}`);
}

function toHex(char: string, digits: number): string {
  return char.charCodeAt(0).toString(16).padStart(digits, '0');
}
