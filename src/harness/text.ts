import { inspect } from 'node:util';
import { keepStart } from '../base/clip-text.js';

/** The longest start of a text, in whole characters, whose JSON fits in `room` characters with its escapes. */
export function take(text: string, room: number): string {
  for (let length = Math.min(room, text.length); ;) {
    const part = keepStart(text, length);
    const excess = JSON.stringify(part).length - 2 - room;
    if (excess <= 0) return part;
    // The longest escape has six characters.
    length -= Math.ceil(excess / 6);
  }
}

/** Anything can be thrown, even what cannot be made a string. */
export function describeThrown(thrown: unknown): string {
  try {
    const message = (thrown as { message?: unknown } | null | undefined)?.message;
    if (typeof message === 'string' && message !== '') return message;
    if (thrown instanceof Error) return thrown.name;
    return typeof thrown === 'string' ? thrown : inspect(thrown, { breakLength: Infinity });
  } catch {
    return 'An error that cannot be shown.';
  }
}
