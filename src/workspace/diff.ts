import { isUtf8 } from 'node:buffer';
import { MIB } from '../base/limits.js';
import type { Change } from '../files/change-set.js';
import { type Content, isDirectory } from '../files/entry.js';
import { readBytes } from '../files/file-bytes.js';
import { createPace } from '../files/pace.js';
import { encodePath } from '../files/paths.js';
import { isSound, refuseDamaged } from './commit/damage.js';
import { SHOWN_BYTES } from './commit/journal.js';
import loadDiff from './load-diff.cjs';

const MAX_DIFF_CHARS = 16 * MIB;
/** Past this many edited lines a file is shown as replaced whole, since the search is quadratic. */
const MAX_EDITS = 1000;

/** A change with the files that hold its two sides. */
export interface DiffSubject extends Change {
  oldSource?: string;
}

interface Side {
  mode: string;
  text: string;
}

/** A patch for `git apply`. What a patch cannot carry is said in `#` lines above it, which git passes over. */
export async function renderDiff(subjects: DiffSubject[]): Promise<string> {
  const pace = createPace();
  const notes = [];
  let patch = '';
  for (const { path, before, after, source, oldSource, hidden } of subjects) {
    await pace();
    if (hidden) continue;
    const names = `${before ? quote(`a/${path}`) : '/dev/null'} and ${after ? quote(`b/${path}`) : '/dev/null'}`;
    if (isDirectory(before) !== isDirectory(after))
      notes.push(`Folder ${quote(path)} ${isDirectory(after) ? 'added' : 'deleted'}`);
    if (before && before.type === after?.type && before.type !== 'symlink' && before.mode !== after.mode) {
      notes.push(`Mode of ${quote(path)} changed from ${before.mode.toString(8)} to ${after.mode.toString(8)}`);
    }
    if (before?.sha256 && before.sha256 === after?.sha256) {
      patch += renderFile(path, { mode: gitModeOf(before), text: '' }, { mode: gitModeOf(after), text: '' });
      continue;
    }
    if (
      patch.length > MAX_DIFF_CHARS ||
      [before, after].some((side) => side?.type === 'file' && side.size > SHOWN_BYTES)
    ) {
      notes.push(`Files ${names} differ (too large to show)`);
      continue;
    }
    const [old, next] = [await readSide(path, before, oldSource), await readSide(path, after, source)];
    if (old === 'binary' || next === 'binary') notes.push(`Binary files ${names} differ (binary content is not shown)`);
    else if (before?.type === after?.type) patch += renderFile(path, old, next);
    else patch += renderFile(path, old, undefined) + renderFile(path, undefined, next);
  }
  const isImplied = (note: string): boolean => /^Mode of .* from (644 to 755|755 to 644)$/.test(note);
  return notes.flatMap((note) => (isImplied(note) ? [] : [`# ${note}\n`])).join('') + patch;
}

async function readSide(path: string, content: Content | undefined, file = ''): Promise<Side | 'binary' | undefined> {
  if (!content || isDirectory(content)) return undefined;
  if (content.type === 'file' && !(await isSound(file, content))) throw refuseDamaged(path, file);
  const bytes = content.target === undefined ? await readBytes(file) : Buffer.from(encodePath(content.target));
  return isUtf8(bytes) && !bytes.includes(0) ? { mode: gitModeOf(content), text: bytes.toString() } : 'binary';
}

function gitModeOf({ type, mode }: Content): string {
  return type === 'symlink' ? '120000' : mode & 0o100 ? '100755' : '100644';
}

function renderFile(path: string, old: Side | undefined, next: Side | undefined): string {
  if (old?.mode === next?.mode && old?.text === next?.text) return '';
  const [a, b] = [quote(`a/${path}`), quote(`b/${path}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (!old) lines.push(`new file mode ${next?.mode ?? ''}`);
  else if (!next) lines.push(`deleted file mode ${old.mode}`);
  else if (old.mode !== next.mode) lines.push(`old mode ${old.mode}`, `new mode ${next.mode}`);
  const [from, to] = [old?.text ?? '', next?.text ?? ''];
  if (from !== to) lines.push(`--- ${old ? a : '/dev/null'}`, `+++ ${next ? b : '/dev/null'}`, renderHunks(from, to));
  return `${lines.join('\n')}\n`;
}

function renderHunks(from: string, to: string): string {
  const { structuredPatch } = loadDiff();
  const found = structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_EDITS })?.hunks;
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return (found ?? [replaceWhole(from, to)])
    .map(
      (hunk) =>
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join('\n')}`,
    )
    .join('\n');
}

function replaceWhole(
  from: string,
  to: string,
): Record<`${'old' | 'new'}${'Start' | 'Lines'}`, number> & { lines: string[] } {
  const split = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const mark = (sign: string) => (line: string) =>
    line.endsWith('\n') ? sign + line.slice(0, -1) : `${sign}${line}\n\\ No newline at end of file`;
  const [old, next] = [split(from).map(mark('-')), split(to).map(mark('+'))];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: next.length, lines: [...old, ...next] };
}

/** Git's C-style quoting, which also keeps a name from starting a line of its own. */
function quote(name: string): string {
  if (!/[\s"\\\p{C}]/u.test(name)) return name;
  const octal = (char: string): string =>
    [...Buffer.from(encodePath(char))].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return `"${name.replace(/["\\]/g, '\\$&').replace(/\p{C}/gu, octal)}"`;
}
