/**
 * Undoes what happens to code on its way through a chat or a template literal: a BOM, line ends, a Markdown fence and
 * indentation of the whole. No line moves, so line numbers in errors are those of the text that was given.
 */
export function cleanSource(code: string, isShell = false): string {
  const lines = splitLines(code.replace(/^\uFEFF/, ''), isShell);
  blankFence(lines);
  return dedent(lines).join('\n');
}

/**
 * At LF, CRLF, and CRLF that was converted twice. A bare CR may be data, so it ends a line only in a text with no LF. In
 * a shell's one line it often is data, so there the text must also end in one.
 */
export function splitLines(text: string, isShell: boolean): string[] {
  const hasBareEnds = !text.includes('\n') && (!isShell || text.endsWith('\r'));
  return text.split(hasBareEnds ? '\r' : /\r{0,2}\n/);
}

function blankFence(lines: string[]): void {
  const first = lines.findIndex(hasText);
  const last = lines.findLastIndex(hasText);
  const fence = /^(`{3,}|~{3,})[^`~]*$/.exec(lines[first]?.trim() ?? '')?.[1];
  if (fence && last > first && lines[last]?.trim() === fence) lines[first] = lines[last] = '';
}

function dedent(lines: string[]): string[] {
  const code = lines.filter(hasText);
  const margin = /^[ \t]*/.exec(code[0] ?? '')?.[0];
  if (!margin || !code.every((line) => line.startsWith(margin))) return lines;
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : ''));
}

function hasText(line: string): boolean {
  return /\S/.test(line);
}
