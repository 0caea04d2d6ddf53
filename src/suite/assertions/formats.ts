import { type Document, isAlias, LineCounter, parseAllDocuments, visit } from 'yaml';
import { findExcessNesting } from '../../skills/yaml-limits.js';
import { messageOf } from '../excerpt.js';
import { computeBriefly } from '../time-limit.js';
import type { AssertionOf } from './assertion.js';

type Format = AssertionOf<'file_valid'>['format'];

/** Returns what keeps a text from being of a format. Throws where it cannot tell. */
export function findFormatProblem(text: string, format: Format): string | undefined {
  return format !== 'text' && text.trim() === '' ? 'it is empty' : FINDERS[format](text);
}

const FINDERS: Record<Format, (text: string) => string | undefined> = {
  json: findJsonProblem,
  jsonl: findJsonLinesProblem,
  yaml: (text) => computeBriefly('reading it', () => findYamlProblem(text)),
  csv: findCsvProblem,
  text: (text) => (text.includes('\0') ? 'it holds a NUL' : undefined),
};

function findJsonProblem(text: string): string | undefined {
  try {
    return void JSON.parse(text);
  } catch (error) {
    return messageOf(error);
  }
}

function findJsonLinesProblem(text: string): string | undefined {
  for (const [index, line] of text.trimEnd().split('\n').entries()) {
    const problem = findJsonProblem(line);
    if (problem) return `line ${index + 1}: ${problem}`;
  }
  return undefined;
}

function findYamlProblem(text: string): string | undefined {
  if (findExcessNesting(text)) throw new Error('it is nested too deeply to read');
  const lineCounter = new LineCounter();
  const [error] = parseAllDocuments(text, { lineCounter, prettyErrors: false }).flatMap((document) => [
    ...document.errors.map(({ pos, message }) => ({ offset: pos[0], message })),
    ...listLostAliases(document),
  ]);
  return error && `line ${lineCounter.linePos(error.offset).line}: ${error.message}`;
}

/** The parser notices these only when it builds the data, which aliases can make enormous. */
function listLostAliases(document: Document): { offset: number; message: string }[] {
  const anchors = new Set<string | undefined>();
  const lost: { offset: number; message: string }[] = [];
  visit(document, {
    Node: (_, node) => {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) {
        lost.push({ offset: node.range?.[0] ?? 0, message: `the alias *${node.source} has no anchor before it` });
      }
    },
  });
  return lost;
}

/** RFC 4180, with either line ending: quotes are whole, and each row has as many fields as the first. */
function findCsvProblem(source: string): string | undefined {
  const text = source.trimEnd();
  const plain = /[^",\r\n]*/y;
  let [row, fields, width] = [1, 0, 0];
  for (let at = 0; at <= text.length; at++) {
    plain.lastIndex = at;
    at = text[at] === '"' ? skipQuoted(text, at) : at + (plain.exec(text)?.[0].length ?? 0);
    if (at < 0) return `row ${row} has a quote that is never closed`;
    fields++;
    if (text[at] === ',') continue;
    if (text[at] === '\r') at++;
    if (at < text.length && text[at] !== '\n') return `row ${row} has a stray quote or carriage return`;
    width ||= fields;
    if (fields !== width) return `row ${row} has ${fields} of the first row's ${width} fields`;
    [row, fields] = [row + 1, 0];
  }
  return undefined;
}

function skipQuoted(text: string, start: number): number {
  let end = text.indexOf('"', start + 1);
  while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
  return end < 0 ? end : end + 1;
}
