import { listSome } from '../../base/clip-text.js';
import { formatPath } from '../../base/parse-options.js';
import { findJsonSchemaIssues } from '../../tool/json-schema.js';
import { quote } from '../excerpt.js';
import { computeBriefly } from '../time-limit.js';
import { fail, type Finding, PASS, unknown } from './finding.js';

interface Pattern {
  pattern: string;
  flags?: string;
}

/** As in most languages but JavaScript, `$` also matches before a final line break. */
export function checkPattern({ pattern, flags }: Pattern, text: string, subject: string): Finding {
  const regex = new RegExp(pattern, flags);
  const matches = computeBriefly('the pattern', () => regex.test(text) || regex.test(text.replace(/\r?\n$/, '')));
  return matches ? PASS : fail(`No match in ${subject}, which holds ${quote(text)}.`);
}

/** Of a text whose end is missing, only a match that cannot depend on the rest counts. */
export function checkPatternInStart({ pattern, flags }: Pattern, start: string, subject: string): Finding {
  const match = computeBriefly('the pattern', () => new RegExp(pattern, flags).exec(start));
  const isCertain = match && match.index + match[0].length < start.length && !/\(\?[!=]/.test(pattern);
  return isCertain ? PASS : unknown(`Only the start of ${subject} was kept, and that does not settle it.`);
}

export function checkSchema(schema: object | boolean, json: string, subject: string): Finding {
  const issues = findJsonSchemaIssues(schema, json).map(({ path, message }) => `${formatPath('$', path)} ${message}`);
  return issues.length === 0 ? PASS : fail(`In ${subject}, ${listSome(issues)}.`);
}
