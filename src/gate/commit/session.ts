import { z } from 'zod';
import type { Attempt, Failure } from './attempt.js';

// A session file has the shape of AIWG's debug memory, with `version` and `files` added.

const ERROR_TYPES: [string, RegExp][] = [
  ['AssertionError', /Assertion/],
  ['TypeError', /^TypeError/],
  ['ReferenceError', /^(Reference|Name|UnboundLocal)Error/],
  ['SyntaxError', /^(Syntax|Indentation|Tab)Error/],
  ['RuntimeError', /^RuntimeError/],
  ['TimeoutError', /^Timeout|timed out/],
  ['NetworkError', /^(Connection|URL)\w*Error/],
  ['ValidationError', /^ValidationError/],
];

const executionSchema = z.looseObject({
  attempt: z.int().min(1),
  timestamp: z.string(),
  code_hash: z.string(),
  test_results: z.looseObject({ total: z.int(), passed: z.int(), failed: z.int() }),
  failures: z
    .array(
      z.looseObject({
        test_name: z.string(),
        test_file: z.string().optional(),
        error_type: z.string(),
        error_message: z.string(),
      }),
    )
    .default([]),
  fix_applied: z.looseObject({ description: z.string(), verification: z.string().optional() }).optional(),
});

export const sessionSchema = z.looseObject({
  // AIWG's own files have none.
  version: z.literal(1, 'must be 1; a later version needs a later release of this package').default(1),
  session_id: z.string(),
  file_path: z.string(),
  files: z.array(z.string()).default([]),
  executions: z.array(executionSchema),
});

export type Session = z.output<typeof sessionSchema>;
export type Execution = Session['executions'][number];

export function toExecutions(attempts: Attempt[]): Execution[] {
  return attempts.map(({ attempt, startedAt, durationMs, codeSha256, verdict, failures, fix }, index) => {
    const next = attempts[index + 1]?.verdict.status;
    const verification = next === undefined ? 'pending' : next === 'pass' ? 'passed' : 'failed';
    return {
      attempt,
      timestamp: startedAt,
      code_hash: codeSha256,
      test_results: { ...verdict.tests, duration_ms: durationMs },
      failures: failures.map(toStoredFailure),
      ...(fix && { fix_applied: { description: fix.description, files_changed: fix.files, verification } }),
    };
  });
}

function toStoredFailure({ test, file, type, message, output }: Failure): Execution['failures'][number] {
  const kind = ERROR_TYPES.find(([, pattern]) => pattern.test(type || message))?.[0] ?? 'Other';
  return { test_name: test, test_file: file, error_type: kind, error_message: message, stack_trace: output };
}
