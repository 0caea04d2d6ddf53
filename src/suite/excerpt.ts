import { keepEnds } from '../base/clip-text.js';
import { readMessage } from '../base/errors.js';

/** Keeps the start and the end of a long text, and says how much lay between. */
export function excerpt(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  // A slice keeps its whole source alive, which over a run would be every attempt's output. A clone does not.
  return structuredClone(keepEnds(text, Math.floor(maxChars / 2), (leftOut) => `[… ${leftOut} more characters …]`));
}

/** A value as JSON, short enough for a message. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(excerpt(value, 200));
  return excerpt(JSON.stringify(value ?? null), 200);
}

export function messageOf(error: unknown): string {
  return excerpt(readMessage(error) ?? 'something that has no message', 2000);
}
