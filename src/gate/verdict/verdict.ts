import { keepEnds } from '../../base/clip-text.js';
import type { PromotionRecord } from './record.js';

const MAX_CHARACTERS = 8000;
const MAX_DESCRIPTION = 500;
const MIN_EVIDENCE = 240;
const MAX_EVIDENCE = 3000;

/** What a run of the tests showed. As JSON it is at most 8,000 characters. */
export interface Verdict {
  status: 'pass' | 'fail' | 'unable_to_evaluate';
  /** True for `pass` alone. */
  evaluator_pass: boolean;
  findings: { severity: 'info' | 'warning' | 'error'; description: string; evidence?: string }[];
  summary: string;
  /** A file, a hook or a build that fails counts as one failed test. */
  tests: { total: number; passed: number; failed: number; skipped: number };
  /** For `pass` and `fail`. */
  record?: PromotionRecord;
}

/** @internal */
export type Finding = Verdict['findings'][number];

/** @internal Shortens the evidence first, then drops findings from the end. */
export function fit(verdict: Verdict): Verdict {
  const shorten = (count: number, room: number): Verdict => {
    const findings = verdict.findings.slice(0, count).map(({ severity, description, evidence }): Finding => {
      return {
        severity,
        description: clip(description, MAX_DESCRIPTION),
        ...(evidence && { evidence: clip(evidence, room) }),
      };
    });
    const left = verdict.findings.length - count;
    if (left > 0) findings.push({ severity: 'info', description: `${left} more findings were left out.` });
    return { ...verdict, summary: clip(verdict.summary, 300), findings };
  };
  let [count, room] = [Math.min(verdict.findings.length, 100), MAX_EVIDENCE];
  while (count > 0 && measure(shorten(count, room)) >= MAX_CHARACTERS) {
    if (room > MIN_EVIDENCE) room = Math.floor(room * 0.8);
    else count--;
  }
  return shorten(count, room);
}

/** @internal Keeps both ends: Python puts the error last, and the others put it first. */
export function clip(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : keepEnds(text, Math.floor((maxChars - 3) / 2), () => ' … ');
}

/** The longest form that is printed: indented, and with what could steer a terminal escaped. */
function measure(verdict: Verdict): number {
  return JSON.stringify(verdict, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}\u2028\u2029]/gu, '\\u0000').length;
}
