import { paintFor } from '../base/colour.js';
import { escapeLine, escapeText } from '../base/escape.js';
import type { ToolError, ToolResult } from '../index.js';
import { noteFlags, wordHint } from './hints.js';
import { print, printJson, printNote, printProblem } from './print.js';
import type { Relay } from './relay.js';
import { count, printChanges, printDiff } from './show-changes.js';

/** What follows a tool's own output: its value, its changes, and why it failed. `diff` is that of a dry run. */
export function showResult(result: ToolResult & { diff?: string }, dir: string, relay: Relay): void {
  const paint = paintFor(process.stdout);
  const { changes, diff } = result;
  const hasValue = result.success && result.value !== null;
  if (hasValue || changes.length > 0 || diff !== undefined) relay.endLine('stdout');
  if (hasValue) printJson(result.value);
  if (diff) printDiff(diff);
  if (changes.length > 0 || (diff !== undefined && result.success)) {
    const fate = result.committed ? 'kept' : result.success ? 'not kept, as this is a dry run' : 'not kept';
    print(paint('bold', changes.length > 0 ? `${count(changes.length, 'change')}, ${fate}:` : 'No changes.'));
    printChanges(changes);
  }
  if (result.committed) {
    const place = dir === '.' ? '' : ` --dir ${escapeLine(quoteForShell(dir))}`;
    print(paint('dim', `To undo: inline-tool revert ${result.id}${place}`));
  }
  if (result.error || result.notices.length + result.sandbox.unenforced.length > 0) relay.endLine('stderr');
  for (const notice of result.notices) printProblem('notice', notice);
  for (const note of result.error ? [] : noteFlags(result.notices)) printProblem('hint', note);
  if (result.sandbox.isolation && result.sandbox.unenforced.length > 0) {
    printProblem('warning', `Not enforced here: ${result.sandbox.unenforced.join(', ')}. See "inline-tool doctor".`);
  }
  if (result.error) showError(result.error, result.stderr);
}

function showError(error: ToolError, stderr: string): void {
  const { code, message, traceback } = error;
  const hint = wordHint(error);
  if (traceback && !stderr.includes(traceback.trim())) printNote(escapeText(traceback.trimEnd()));
  printProblem('error', `${message} (${code})`);
  if (hint) printProblem('hint', hint);
}

function quoteForShell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
