/** Keeps the start and the end of a long text, and says how much lay between. */
export function excerpt(text: string, mostChars: number): string {
  if (text.length <= mostChars) return text;
  const half = Math.floor(mostChars / 2);
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  // A slice keeps its whole source alive, which over a run would be every attempt's output. A clone does not.
  return structuredClone(`${head}[… ${text.length - head.length - tail.length} more characters …]${tail}`);
}

/** A value as JSON, short enough for a message. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(excerpt(value, 200));
  return excerpt(JSON.stringify(value ?? null), 200);
}

/** Names the first few of a list. */
export function listSome(items: readonly string[]): string {
  return items.slice(0, 5).join(', ') + (items.length > 5 ? ` and ${items.length - 5} more` : '');
}

/** Anything can be thrown, even what cannot be made a string. */
export function messageOf(error: unknown): string {
  try {
    return excerpt(String(error instanceof Error ? error.message : error), 2000);
  } catch {
    return 'something that has no message';
  }
}
