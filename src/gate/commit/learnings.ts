import { groupBy } from '../project/conventions.js';
import { clip } from '../verdict/verdict.js';
import type { Feedback, Lesson } from './attempt.js';
import type { Execution } from './session.js';

const MAX_PATTERNS = 20;

/** Each failure of a session, with the fix that followed it, newest first. */
export function listLessons(executions: Execution[]): Lesson[] {
  return executions
    .flatMap(({ timestamp, failures, fix_applied: fix }) =>
      failures.map(({ test_name: test, error_message: message }) => ({
        at: timestamp,
        test,
        message: clip(message, 500),
        ...(fix && { fix: clip(fix.description, 500) }),
        worked: fix?.verification === 'passed',
      })),
    )
    .reverse();
}

/** Errors that differ only in their numbers are one pattern. It counts once for each attempt that met it. */
export function findPatterns(lessons: Lesson[]): Feedback['patterns'] {
  const groups = groupBy(lessons, ({ message }) =>
    (message.split('\n')[0] ?? '').replace(/-?\b(0x[\da-f]+|\d+(\.\d+)?)\b/g, 'N'),
  );
  return [...groups]
    .map(([pattern, own]) => {
      const fix = own.find(({ worked }) => worked)?.fix;
      return { pattern, frequency: new Set(own.map(({ at }) => at)).size, ...(fix && { fix }) };
    })
    .sort((left, right) => right.frequency - left.frequency)
    .slice(0, MAX_PATTERNS);
}

/** What a session's file keeps under `learnings`. The counts include the earlier sessions on its files. */
export function sumUp(own: Lesson[], earlier: Lesson[], resolution: string): object {
  const met = new Set(findPatterns(own).map(({ pattern }) => pattern));
  const all = [...own, ...earlier];
  const tests = [...groupBy(all, ({ test }) => test)].filter(([test]) => own.some((lesson) => lesson.test === test));
  return {
    patterns_identified: findPatterns(all)
      .filter(({ pattern }) => met.has(pattern))
      .map(({ pattern, frequency, fix }) => ({ pattern, frequency, fix_template: fix })),
    recurring_failures: tests
      .filter(([, times]) => times.length > 1)
      .map(([test, times]) => ({ test, occurrences: times.length, resolution })),
  };
}
