import { posix } from 'node:path';
import { quote } from '../excerpt.js';
import type { Attempt } from '../run.js';

/** A tool that fails for want of a file that workers do not get has shown nothing about the skill. */
export function excuseWithheld(attempt: Attempt, withheld: readonly string[]): Attempt {
  if (attempt.verdict !== 'fail') return attempt;
  const { error = '', stderr = '' } = attempt.evidence ?? {};
  const mentions = `${error}\n${stderr}`.match(/(?<=\$SKILL_DIR\/)[^\s'"`:,)]+/g) ?? [];
  const paths = mentions.map((path) => `${posix.normalize(path)}/`);
  const missed = withheld.find((each) => paths.some((path) => path.startsWith(`${each}/`)));
  if (missed === undefined) return attempt;
  const reason = `It asked for the skill's ${quote(missed)}, which is not sent to workers. Run this case without Redis.`;
  return { ...attempt, verdict: 'unknown', reason, checks: [] };
}
