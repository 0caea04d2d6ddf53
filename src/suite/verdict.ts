/** `unknown` means that the evidence cannot tell. It is never counted as either of the others. */
export type Verdict = 'pass' | 'fail' | 'unknown';

/** Fail outranks unknown, which outranks pass. Of nothing, nothing is known. */
export function combineVerdicts(judged: readonly { verdict: Verdict }[]): Verdict {
  const has = (wanted: Verdict): boolean => judged.some(({ verdict }) => verdict === wanted);
  if (has('fail')) return 'fail';
  return has('unknown') || judged.length === 0 ? 'unknown' : 'pass';
}

export function countVerdicts(judged: readonly { verdict: Verdict }[]): Record<Verdict, number> {
  const counts = { pass: 0, fail: 0, unknown: 0 };
  for (const { verdict } of judged) counts[verdict]++;
  return counts;
}
