import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { InlineToolError } from '../index.js';
import { blankFence, quoteLooseText } from './loose-text.js';
import { refuseFile } from './read-file.js';
import { findExcess, findExcessNesting, NO_BREAK_SPACE } from './yaml-limits.js';

export type KeyPath = readonly PropertyKey[];

/** Parsed YAML or JSON that still knows where each part stood. */
export interface YamlFile {
  /** Plain data without cycles; null for an empty file. */
  data: unknown;
  /** What was read leniently. Each starts with `file:line:`. */
  warnings: string[];
  /** The line of a key or item, or of the nearest one above it that exists. */
  lineOf(path: KeyPath): number;
  /** An `invalid-file` error that starts with `file:line:`. */
  refuse(path: KeyPath, problem: string): InlineToolError;
}

export interface YamlOptions {
  /** The line of the file on which the text starts. */
  firstLine?: number;
  /** Time goes by keys, values and punctuation, not by bytes: a block of code is one token. */
  maxTokens?: number;
  /** Keys whose value is prose, and is read as such where it lacks the quotes that YAML wants. */
  isProse?: (key: string, isTopLevel: boolean) => boolean;
  /** May change the document once it has parsed, before it is checked for repeated keys and turned into data. */
  mend?: (document: Document.Parsed, text: string, warn: (offset: number, problem: string) => void) => void;
}

/** Parses YAML 1.2 with merge keys, and so JSON, within the limits of `yaml-limits.ts`. Throws `invalid-file`. */
export function parseYaml(
  given: string,
  file: string,
  { firstLine = 1, maxTokens = Infinity, isProse, mend }: YamlOptions = {},
): YamlFile {
  const unfenced = blankFence(given);
  const text = /\.json$/i.test(file) ? unfenced.replace(/^[ \t]*\/\/.*/gm, '') : unfenced;
  const tooMuch = findExcessNesting(text, maxTokens);
  if (tooMuch)
    throw refuseFile(file, tooMuch.problem, firstLine - 1 + text.slice(0, tooMuch.offset).split('\n').length);

  let parsed = parse(text);
  const warnings: string[] = [];
  // One loose value can hide the next from the parser.
  for (let round = 0; isProse && round < 8 && parsed.document.errors.length > 0; round++) {
    const faults = parsed.document.errors.map(({ pos }) => parsed.lineAt(pos[0]));
    const repaired = quoteLooseText(parsed.text, faults, isProse);
    if (repaired.quoted.length === 0) break;
    for (const { key, line } of repaired.quoted) {
      warnings.push(
        `${file}:${firstLine - 1 + line}: The ${key} is not valid YAML and was read as text. Put it in quotes.`,
      );
    }
    parsed = parse(repaired.text);
  }

  const { document } = parsed;
  const lineAt = (offset: number): number => firstLine - 1 + parsed.lineAt(offset);
  const [error] = document.errors;
  if (error) {
    const isPasted = /^[ -]*(\w[\w-]*:)?\u00a0/.test(text.split('\n')[parsed.lineAt(error.pos[0]) - 1] ?? '');
    const problem =
      (isPasted ? NO_BREAK_SPACE : CURES[error.code]) ??
      `${error.message}. Check the indentation, and quote text that holds ": ".`;
    throw refuseFile(file, `Invalid YAML or JSON: ${problem}`, lineAt(error.pos[0]));
  }
  mend?.(document, parsed.text, (offset, problem) => warnings.push(`${file}:${lineAt(offset)}: ${problem}`));
  const excess = findExcess(document);
  if (excess) throw refuseFile(file, excess.problem, lineAt(excess.offset));

  const lineOf = (path: KeyPath): number => lineAt(locate(document, path));
  const refuse = (path: KeyPath, problem: string): InlineToolError => refuseFile(file, problem, lineOf(path));
  try {
    return { data: document.toJS({ maxAliasCount: -1 }), warnings, lineOf, refuse };
  } catch (cause) {
    throw refuse([], `Invalid YAML: ${(cause as Error).message}.`);
  }
}

const CURES: Record<string, string> = {
  MULTIPLE_DOCS: 'a second document starts here. Keep one to a file.',
  TAB_AS_INDENT: 'this line is indented with a tab. Use spaces.',
};

function parse(text: string): { text: string; document: Document.Parsed; lineAt: (offset: number) => number } {
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys takes quadratic time; `findExcess` has one that does not.
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, resolveKnownTags: false };
  const document = parseDocument(text, { ...options, schema: 'core', logLevel: 'error' });
  return { text, document, lineAt: (offset) => lineCounter.linePos(offset).line };
}

function locate(document: Document.Parsed, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const marker: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}
