import { isRecord } from '../base/is-record.js';
import { take } from './text.js';

/** An entry of the `citations` in a tool's value. */
export interface Citation {
  title: string;
  url?: string;
}

const MAX_CITATIONS = 100;
const MAX_TITLE_CHARS = 300;
const MAX_URL_CHARS = 2048;

/** Adds those of a value's citations that are well formed and new. */
export function gatherCitations(value: unknown, known: Map<string, Citation>): void {
  if (!isRecord(value) || !Array.isArray(value.citations)) return;
  for (const entry of value.citations as unknown[]) {
    if (known.size >= MAX_CITATIONS) return;
    if (!isRecord(entry) || typeof entry.title !== 'string' || !entry.title.trim()) continue;
    const title = take(entry.title, MAX_TITLE_CHARS);
    // Part of an address would lead somewhere else.
    const url = typeof entry.url === 'string' && entry.url.length <= MAX_URL_CHARS ? entry.url : '';
    const key = JSON.stringify([title, url]);
    if (!known.has(key)) known.set(key, { title, ...(url && { url }) });
  }
}

export function appendCitations(text: string, citations: Citation[]): string {
  if (citations.length === 0) return text;
  const lines = citations.map(
    ({ title, url }, index) => `${index + 1}. ${defuse(title)}${url ? ` (${defuseUrl(url)})` : ''}`,
  );
  return `${text}\n\nSources:\n${lines.join('\n')}`;
}

/** A tool wrote this, and a terminal or a Markdown renderer will show it: one line, with no link, image or tag. */
function defuse(text: string): string {
  return text
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .replace(/[\\`<>[\]]/g, '\\$&')
    .trim();
}

/** A backslash would change the address, so what no URL holds is percent-encoded, as is the `(` that makes a link. */
function defuseUrl(url: string): string {
  return url
    .trim()
    .replace(/[\s\p{Cc}\p{Bidi_Control}\\`<>]/gu, encodeURIComponent)
    .replaceAll('](', ']%28');
}
