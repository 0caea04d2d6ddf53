import { keepStart } from '../../base/clip-text.js';
import { followReference, type JsonSchema } from '../schema-parts.js';

const [MAX_DESCRIPTION_CHARS, MAX_NOTE_CHARS, MAX_NOTES] = [1024, 300, 30];
const BOUNDS = ['format', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'maxItems'];

/** What a stub's types cannot say: the function's description, and what its schemas say of their fields. One line each. */
export function listNotes(description = '', input: JsonSchema = {}, output: JsonSchema = {}): string[] {
  const notes = [...listFieldNotes(input, ''), ...listFieldNotes(output, 'result')].slice(0, MAX_NOTES);
  return [toLine(description, MAX_DESCRIPTION_CHARS), ...notes.map((note) => toLine(note, MAX_NOTE_CHARS))].filter(
    Boolean,
  );
}

function listFieldNotes(root: JsonSchema, start: string): string[] {
  const said = new Map<string, Set<string>>();
  const queue: [string, unknown][] = [[start, root]];
  const seen = new Set<JsonSchema>();
  for (const [path, given] of queue) {
    const node = followReference(given, root);
    const { description = node.description } = Object(given) as JsonSchema;
    const words = [description, ...listBounds(node)].filter((each) => typeof each === 'string');
    if (path && words.length > 0) said.set(path, new Set([...(said.get(path) ?? []), ...words]));
    if (seen.has(node)) continue;
    seen.add(node);
    for (const part of [node.items, node.anyOf, node.oneOf, node.allOf].flat().filter(Boolean))
      queue.push([path, part]);
    for (const [name, field] of Object.entries(Object(node.properties) as JsonSchema))
      queue.push([path ? `${path}.${name}` : name, field]);
  }
  return [...said].map(([path, words]) => `${path}: ${[...words].join('; ')}`);
}

/** zod gives every integer the bounds of JavaScript's own. */
function listBounds(node: JsonSchema): string[] {
  const isTelling = (value: unknown): boolean =>
    typeof value === 'string' || (typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER);
  return BOUNDS.filter((key) => isTelling(node[key])).map((key) => `${key} ${String(node[key])}`);
}

function toLine(text: string, maxChars: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ').trim();
  return line.length > maxChars ? `${keepStart(line, maxChars)}…` : line;
}
