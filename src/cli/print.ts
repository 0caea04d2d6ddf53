import { paintFor } from '../base/colour.js';
import { escapeText, toSafeJson } from '../base/escape.js';

/** Writes a line of a command's answer. The caller has escaped whatever in it is not ours. */
export function print(line = ''): void {
  process.stdout.write(`${line}\n`);
}

/** Writes a line about the answer, which a pipe should not get. */
export function printNote(line = ''): void {
  process.stderr.write(`${line}\n`);
}

export function printJson(value: unknown): void {
  print(toSafeJson(value));
}

/** Escapes the message. Its later lines are indented, so that none can pass for one of ours. */
export function printProblem(label: 'error' | 'warning' | 'notice' | 'hint', message: string): void {
  const colour = ({ error: 'red', warning: 'yellow', notice: 'yellow', hint: 'cyan' } as const)[label];
  printNote(`${paintFor(process.stderr)(colour, `${label}:`)} ${escapeText(message).replaceAll('\n', '\n  ')}`);
}
