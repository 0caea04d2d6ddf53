import { type Colour, paintFor } from '../base/colour.js';
import { escapeLine, escapeText } from '../base/escape.js';
import type { FileChange } from '../index.js';
import { print } from './print.js';

const COLOURS = { added: 'green', modified: 'yellow', deleted: 'red' } as const;

export function printChanges(changes: FileChange[], max = 100): void {
  const paint = paintFor(process.stdout);
  for (const { kind, path, type } of changes.slice(0, max)) {
    print(`  ${paint(COLOURS[kind], kind.padEnd(8))} ${escapeLine(path)}${type === 'directory' ? '/' : ''}`);
  }
  if (changes.length > max) print(`  and ${changes.length - max} more, which --json lists`);
}

/** A pipe gets the patch exactly, for `git apply`. A terminal gets it escaped and in colour. */
export function printDiff(patch: string): void {
  if (!process.stdout.isTTY) return void process.stdout.write(patch);
  const paint = paintFor(process.stdout);
  let isInHunk = false;
  for (const line of patch.split('\n').slice(0, -1)) {
    isInHunk = line.startsWith('@@') || (isInHunk && /^[-+ \\]/.test(line));
    const colour = isInHunk ? LINE_COLOURS[line.charAt(0)] : 'bold';
    const text = escapeText(line);
    print(colour ? paint(colour, text) : text);
  }
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

const LINE_COLOURS: Record<string, Colour | undefined> = { '+': 'green', '-': 'red', '@': 'cyan', '\\': 'dim' };
