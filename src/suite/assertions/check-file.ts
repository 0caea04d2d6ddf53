import { decodeText } from '../../files/decode-text.js';
import { resolveInside } from '../../files/resolve-inside.js';
import { createFinder } from '../../files/tree.js';
import { quote } from '../excerpt.js';
import type { Capture } from '../files/capture.js';
import { openFolder } from '../files/snapshot.js';
import type { AssertionOf } from './assertion.js';
import { checkPattern, checkSchema } from './check-text.js';
import { fail, type Finding, PASS, unknown } from './finding.js';
import { findFormatProblem } from './formats.js';

/** A workspace after its attempt. */
export interface Files {
  dir: string;
  captured: Capture;
}

export function checkExistence({ path, exists = true }: AssertionOf<'file_exists'>, { dir }: Files): Finding {
  const found = lookUp(dir, path);
  if (exists) return found === 'missing' || found === 'outside' ? fail(describeAbsence(dir, path)) : PASS;
  const isNamed = found !== 'missing' || createFinder(openFolder(dir))(path);
  return isNamed ? fail(`${quote(path)} exists.`) : PASS;
}

export function checkContent(
  assertion: AssertionOf<'file_valid' | 'file_content_matches' | 'json_schema'>,
  path: string,
  { dir, captured }: Files,
): Finding {
  const [bytes, omission] = [captured.files.get(path), captured.omitted.get(path)];
  if (omission) return unknown(`${quote(path)} was not read: ${omission}.`);
  if (!bytes) return fail(describeAbsence(dir, path));
  if (assertion.type === 'file_content_matches') return checkPattern(assertion, decodeText(bytes).text, quote(path));

  const format = assertion.type === 'file_valid' ? assertion.format : 'json';
  const text = decodeUtf8(bytes);
  const problem = text === undefined ? 'it is not UTF-8' : findFormatProblem(text, format);
  if (text === undefined || problem) return fail(`${quote(path)} is not valid ${format}: ${problem ?? ''}.`);
  return assertion.type === 'json_schema' ? checkSchema(assertion.schema, text, quote(path)) : PASS;
}

function lookUp(dir: string, path: string): 'file' | 'directory' | 'special' | 'missing' | 'outside' {
  const tree = openFolder(dir);
  const find = createFinder(tree);
  const real = resolveInside(tree.root, path, find);
  if (real === undefined) return 'outside';
  const type = real === '' ? 'directory' : find(real)?.type;
  // A link is where a loop of links ends.
  return type === undefined || type === 'symlink' ? 'missing' : type;
}

function describeAbsence(dir: string, path: string): string {
  const found = lookUp(dir, path);
  if (found === 'outside') return `${quote(path)} is reached through a link that leaves the workspace.`;
  return `${quote(path)} ${found === 'missing' ? 'does not exist' : 'is not a regular file'}.`;
}

/** Drops a byte order mark. */
function decodeUtf8(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
