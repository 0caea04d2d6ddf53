const ENTRY = /^( *(?:- +)?)([\w-]+):(?:[ \t]+(.*))?$/;

/**
 * Quotes the prose at which a YAML parser stumbled, such as `description: Use when: the user asks`. No line moves.
 * `faults` and the lines that are returned count from 1.
 */
export function quoteLooseText(
  text: string,
  faults: number[],
  isProse: (key: string, isTopLevel: boolean) => boolean,
): { text: string; quoted: { key: string; line: number }[] } {
  const lines = text.split('\n');
  const faulty = new Set(faults.map((line) => line - 1));
  const quoted = [];
  for (let start = 0; start < lines.length; start++) {
    const [, margin = '', key, first = ''] = ENTRY.exec(lines[start] ?? '') ?? [];
    const isBlock = /^[|>][+\d-]*\s*(#.*)?$/.test(first);
    if (key === undefined || !(isBlock || isProse(key, margin === ''))) continue;
    const end = findEnd(lines, start, margin.length);
    const parts = [first, ...lines.slice(start + 1, end)].map((line) => line.trim());
    // What starts on the next line with a key or a dash is a structure, whatever its name.
    if (!first && /^([\w-]+:|-)(\s|$)/.test(parts.find(Boolean) ?? '')) continue;
    // A field that is indented too far is no part of the prose above it.
    const holdsField = parts.slice(1).some((part) => !isProse(/^([\w-]+):/.exec(part)?.[1] ?? key, true));
    if (!isBlock && !holdsField && parts.some((_, index) => faulty.has(start + index))) {
      const value = parts.filter(Boolean).join(' ');
      lines.fill('', start, end)[start] = `${margin}${key}: ${JSON.stringify(unwrap(value))}`;
      quoted.push({ key, line: start + 1 });
    }
    start = end - 1;
  }
  return { text: lines.join('\n'), quoted };
}

/** Takes away the Markdown fence around a file that was copied from a chat. No line moves. */
export function blankFence(text: string): string {
  const lines = text.trimEnd().split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const fence = /^(`{3,}|~{3,})\w* *$/.exec(lines[first] ?? '')?.[1];
  if (!fence || first === lines.length - 1 || lines.at(-1) !== fence) return text;
  return lines.with(first, '').with(-1, '').join('\n');
}

function findEnd(lines: string[], start: number, indent: number): number {
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const depth = (lines[at] ?? '').search(/\S/);
    if (depth > indent) end = at + 1;
    else if (depth >= 0) break;
  }
  return end;
}

/** Quotes around the whole, with more of the same inside, were meant as YAML's. */
function unwrap(value: string): string {
  return /^(["']).*\1$/.test(value) ? value.slice(1, -1) : value;
}
