import { escapeLine, escapeText } from '../../base/escape.js';
import type { Attempt, CaseResult, Run } from '../run.js';
import { countVerdicts } from '../verdict.js';

// What all three reports say, as plain text. Control characters are spelt out here; markup is each report's to escape.

type Rated = Pick<CaseResult, 'passRate' | 'interval' | 'counts'>;

export function describeCount({ counts }: Rated): string {
  return `${counts.pass}/${counts.pass + counts.fail}`;
}

export function describeRate({ passRate, counts }: Rated): string {
  return counts.pass + counts.fail === 0 ? '-' : formatRate(passRate);
}

export function describeInterval({ interval: [low, high] }: Rated): string {
  return `${formatRate(low)} to ${formatRate(high)}`;
}

/** 999 of 1000 must not read as all. */
function formatRate(rate: number): string {
  const isNearEnd = rate > 0 && rate < 1 && (rate < 0.005 || rate >= 0.995);
  return rate.toFixed(isNearEnd ? 4 : 2);
}

export function describeSetup({ cases, repeats, host }: Run): string {
  const model = host.model === undefined ? '' : `, model ${host.model}`;
  return escapeLine(
    `${plural(cases.length, 'case')}, ${plural(repeats, 'attempt')} each, ${host.name} adapter${model}`,
  );
}

export function describeTotals({ cases }: Run): string {
  const { pass, fail, unknown } = countVerdicts(cases);
  return `${plural(pass, 'case')} passed, ${fail} failed, ${unknown} unknown`;
}

/** What a reader must know before trusting the figures. */
export function listCaveats({ measurement, host }: Run): string[] {
  return [
    ...(measurement ? [] : ['Each case ran once. This is an observation, not a measurement.']),
    ...(host.mode === 'enforced'
      ? []
      : ['This run was only observed, not sandboxed. Nothing outside a workspace was seen.']),
  ];
}

/** The attempts of a case that did not pass, for the same reasons. */
export interface Trouble {
  /** The first of them. */
  attempt: Attempt;
  others: Attempt[];
  /** Such as "attempts 1, 3". */
  label: string;
  reasons: string[];
}

/** Failures come before unknowns. */
export function listTroubles({ attempts }: CaseResult): Trouble[] {
  const groups = new Map<string, Omit<Trouble, 'label'>>();
  for (const attempt of attempts.filter(({ verdict }) => verdict !== 'pass')) {
    const reasons = listReasons(attempt);
    const key = reasons.join('\n');
    const group = groups.get(key);
    if (group) group.others.push(attempt);
    else groups.set(key, { attempt, reasons, others: [] });
  }
  return [...groups.values()]
    .sort((left, right) => Number(right.attempt.verdict === 'fail') - Number(left.attempt.verdict === 'fail'))
    .map((group) => ({ ...group, label: nameAttempts([group.attempt, ...group.others].map(({ number }) => number)) }));
}

function nameAttempts(numbers: number[]): string {
  const more = numbers.length > 10 ? ` and ${numbers.length - 10} more` : '';
  return `${numbers.length === 1 ? 'attempt' : 'attempts'} ${numbers.slice(0, 10).join(', ')}${more}`;
}

function listReasons({ reason, checks }: Attempt): string[] {
  const missed = checks.filter(({ verdict }) => verdict !== 'pass');
  const lines = missed.map((check) => `${check.type} (${check.claim}): ${check.reason ?? check.verdict}`);
  return [...(reason === undefined ? [] : [reason]), ...lines].map(escapeLine);
}

/** An attempt's evidence, as pairs of a heading and a text. */
export function listEvidence({ evidence }: Attempt): [string, string][] {
  if (!evidence) return [];
  const { exitCode, error, value, stdout, stderr, trace, changes, changeCount } = evidence;
  const changed = changes.map(({ kind, path }) => `${kind} ${escapeLine(path)}`);
  if (changeCount > changes.length) changed.push(`and ${changeCount - changes.length} more`);
  const parts = {
    ...{ 'exit code': exitCode?.toString(), error, value, stdout, stderr },
    ...{ calls: trace?.join(', '), changes: changed.join('\n') || 'none' },
  };
  return Object.entries(parts).flatMap(([name, text]) => (text ? [[name, escapeText(text).trimEnd()]] : []));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
