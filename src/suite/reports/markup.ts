import { escapeText } from '../../base/escape.js';

/** HTML or XML that is safe as it stands. Only `markup` makes one. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
type Part = Markup | string | number | readonly Part[];

/** A template whose every value is escaped, for text or a quoted attribute, unless it is markup already. */
export function markup(literals: TemplateStringsArray, ...values: Part[]): Markup {
  return new Markup(literals.reduce((source, literal, index) => source + spell(values[index - 1] ?? '') + literal));
}

function spell(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === 'object') return part.map(spell).join('');
  // XML 1.0 has no way to write control characters or these two, not even as references.
  const text = escapeText(String(part)).replace(/[\ufffe\uffff]/g, '\ufffd');
  return text.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
