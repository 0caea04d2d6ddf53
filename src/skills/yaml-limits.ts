import { type Document, isAlias, isCollection, isNode, isPair, isScalar, Lexer, type Node, Parser } from 'yaml';

const MAX_DEPTH = 64;
const MAX_ALIASES = 1000;
/** In characters, with every alias written out. */
const MAX_EXPANDED = 4 * 2 ** 20;

const TOO_DEEP = `The data is nested over the limit of ${MAX_DEPTH} levels. Flatten it.`;

export const NO_BREAK_SPACE = 'this line has a no-break space, as text from a web page does. Type a plain one.';

export interface Excess {
  problem: string;
  offset: number;
}

/** Stops at the first level or token too many, before the library's recursive half sees the text. */
export function findExcessNesting(text: string, maxTokens = Infinity): Excess | undefined {
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (++tokens > maxTokens)
      return { problem: `The YAML is over the limit of ${maxTokens} tokens. Split it up.`, offset: parser.offset };
    // Its stack also holds the document and the scalar in hand.
    if (parser.stack.length > MAX_DEPTH + 2) return { problem: TOO_DEEP, offset: parser.offset };
  }
  return undefined;
}

/** Measures a document as if its aliases were written out, in one pass, and finds keys that are given twice. */
export function findExcess(document: Document.Parsed): Excess | undefined {
  interface Extent {
    size: number;
    depth: number;
  }
  const anchors = new Map<string, Extent | 'open'>();
  let aliases = 0;
  let excess: Excess | undefined;
  const note = (node: Node, problem: string): Extent => {
    excess ??= { problem, offset: node.range?.[0] ?? 0 };
    return { size: 0, depth: 0 };
  };

  const measure = (node: unknown): Extent => {
    if (excess || !isNode(node)) return { size: 0, depth: 0 };
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (++aliases > MAX_ALIASES)
        return note(node, `The file is over the limit of ${MAX_ALIASES} aliases. Use fewer.`);
      if (target === 'open') return note(node, `The alias *${node.source} lies inside its own anchor. Remove it.`);
      return target ?? note(node, `The alias *${node.source} has no anchor. Quote text that starts with "*".`);
    }
    if (node.anchor) anchors.set(node.anchor, 'open');
    const extent = { size: 8 + (isScalar(node) ? String(node.value).length : 0), depth: 0 };
    const keys = new Set<string>();
    for (const item of isCollection(node) ? node.items : []) {
      if (isPair(item) && isScalar(item.key) && typeof item.key.value !== 'symbol') {
        const key = String(item.key.value);
        if (keys.has(key)) note(item.key, `The key "${key}" is given twice. Keep one.`);
        // It looks indented, but is a key of the mapping further out.
        if (key.startsWith('\u00a0')) note(item.key, `Invalid YAML: ${NO_BREAK_SPACE}`);
        keys.add(key);
      }
      for (const { size, depth } of (isPair(item) ? [item.key, item.value] : [item]).map(measure)) {
        extent.size += size;
        extent.depth = Math.max(extent.depth, depth + 1);
      }
    }
    if (extent.depth > MAX_DEPTH) return note(node, TOO_DEEP);
    if (aliases > 0 && extent.size > MAX_EXPANDED) {
      return note(node, 'With its aliases expanded, the data is over the limit of 4 MiB. Use fewer of them.');
    }
    if (node.anchor) anchors.set(node.anchor, extent);
    return extent;
  };

  measure(document.contents);
  return excess;
}
