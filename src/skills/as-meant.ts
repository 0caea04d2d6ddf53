import { type Document, isMap, isNode, isScalar, isSeq, type Pair, Scalar, type YAMLMap } from 'yaml';
import { findKey, SKILL_KEYS } from './spelling.js';

type Warn = (at: unknown, problem: string) => void;

const OTHER_FIELDS = ['name', 'license', 'allowed-tools', 'compatibility', 'metadata', 'version'];

/**
 * Mends, in place, what is valid YAML but not what the author of a skill meant. It touches only what describes a skill,
 * and nothing that decides what a tool may do.
 */
export function readAsMeant(
  { contents }: Document.Parsed,
  source: string,
  report: (offset: number, problem: string) => void,
): void {
  if (!isMap(contents)) return;
  const warn: Warn = (at, problem) => report((isNode(at) && at.range?.[0]) || 0, problem);
  dropRepeats(contents, (key) => findKey(key, SKILL_KEYS) === undefined && key !== 'metadata', warn);
  for (const pair of contents.items) {
    const key = keyOf(pair);
    const { value } = pair;
    if (/^(name|description|[\w-]*version)$/i.test(key)) keepDigits(value);
    if (key === 'argument-hint') keepBrackets(pair, source);
    if (key === 'metadata' && isMap(value)) {
      dropRepeats(value, () => true, warn);
      for (const entry of value.items) keepDigits(entry.value);
    }
    const found = findKey(key, SKILL_KEYS);
    const isToolList = found?.isExact && found.key.endsWith('_tools');
    const tools = !isToolList
      ? []
      : isMap(value)
        ? value.items.map((each) => each.value)
        : isSeq(value)
          ? value.items
          : [];
    for (const each of [pair, ...tools.flatMap((tool) => (isMap(tool) ? tool.items : []))])
      if (/^description$/i.test(keyOf(each))) checkDescription(each, source, warn);
  }
}

/** The last one counts, as in Python's YAML, with which most skills were checked. */
function dropRepeats(map: YAMLMap, isHarmless: (key: string) => boolean, warn: Warn): void {
  const lasts = new Map(map.items.map((pair) => [keyOf(pair), pair]));
  map.items = map.items.filter((pair) => {
    const key = keyOf(pair);
    const last = lasts.get(key);
    if (!key || last === pair || !isHarmless(key)) return true;
    warn(last?.key, `The key ${JSON.stringify(key)} is given twice, and this one counts. Keep one.`);
    return false;
  });
}

/** `1.10` and `007` are not the numbers 1.1 and 7. An anchored value may serve as a number elsewhere. */
function keepDigits(node: unknown): void {
  if (!isScalar(node) || node.anchor || !['number', 'boolean'].includes(typeof node.value)) return;
  if (node.source !== String(node.value)) node.value = node.source;
}

/** `[file]` shows an optional argument, and is no list. What an alias may refer to has to stay. */
function keepBrackets(pair: Pair, source: string): void {
  const { value } = pair;
  if (!isSeq(value) || !value.flow || !value.range || value.anchor) return;
  const written = source.slice(value.range[0], value.range[1]);
  if (!written.includes('&')) pair.value = new Scalar(written);
}

function checkDescription({ key, value }: Pair, source: string, warn: Warn): void {
  if (!isScalar(value) || !value.range) return;
  const [start, end] = value.range;
  const written = source.slice(start, end);
  if (value.type === 'QUOTE_DOUBLE' && /\b[A-Z]:\\[a-z]/.test(written))
    warn(key, 'In double quotes, the "\\" of a path in the description starts an escape. Put it in single quotes.');
  const swallowed = [...written.matchAll(/\n +([a-z_-]+): /g)].find(
    ([, name = '']) => OTHER_FIELDS.includes(name) || Object.hasOwn(SKILL_KEYS, name),
  );
  if (swallowed)
    warn(key, `"${swallowed[1]}" is indented, so it is part of the description. If it is a field, move it left.`);
  if (value.type !== 'PLAIN') return;

  if (value.tag && /^![^!]/.test(value.tag)) {
    value.value = `${value.tag} ${value.source ?? ''}`;
    warn(key, `Other programs drop ${JSON.stringify(value.tag)} from the description. Put it in quotes.`);
  }
  const comment = /^[ \t]*#.*/.exec(source.slice(end, value.range[2]))?.[0].trimEnd() ?? '';
  // People put a space after the "#" of a comment, and none in "#12" or "#general".
  if (/^\s*#[^\s#]/.test(comment)) {
    value.value = `${value.source ?? ''}${comment}`.trim();
    warn(key, 'Other programs take "#" for the start of a comment, and cut the description there. Put it in quotes.');
  } else if (comment) {
    warn(key, 'The description ends at "#", which starts a comment. Put it in quotes, with or without the rest.');
  }
}

function keyOf({ key }: Pair): string {
  return isScalar(key) && typeof key.value === 'string' ? key.value : '';
}
