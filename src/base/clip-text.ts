/** Keeps `half` characters of each end of a text. `mark` words what stands for the rest. */
export function keepEnds(text: string, half: number, mark: (leftOut: number) => string): string {
  const head = keepStart(text, half);
  const tail = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  return head + mark(text.length - head.length - tail.length) + tail;
}

/** Like `slice`, but splits no surrogate pair. */
export function keepStart(text: string, length: number): string {
  return length >= text.length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** Names the first few of a list. */
export function listSome(items: readonly string[], show = (item: string): string => item, most = 5): string {
  const shown = items.slice(0, most).map((item) => show(item));
  return shown.join(', ') + (items.length > shown.length ? ` and ${items.length - shown.length} more` : '');
}
