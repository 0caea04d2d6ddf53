import { z } from 'zod';
import { onAbort, unlessAborted } from '../../base/abort.js';
import { formatPath } from '../../base/parse-options.js';
import { hostSchema } from '../run-schema.js';
import { waitAtMost } from '../time-limit.js';
import type { Evidence, Host, HostAdapter, Task } from './host-adapter.js';

// Every call to an adapter goes through here, so that whatever it does comes out as an answer or as an error.

const DESCRIBE_MS = 30_000;
/** How long an adapter that was told to stop gets before its workspace is removed. */
const STOP_MS = 2000;

export async function askForHost(adapter: HostAdapter, signal?: AbortSignal): Promise<Host> {
  return accept(hostAnswer, await askWithin(DESCRIBE_MS, signal, () => adapter.describe()));
}

export async function askForEvidence(
  adapter: HostAdapter,
  task: Omit<Task, 'signal'>,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<Evidence> {
  return accept(evidenceAnswer, await askWithin(timeoutMs, signal, (own) => adapter.run({ ...task, signal: own })));
}

async function askWithin<T>(
  timeoutMs: number,
  outer: AbortSignal | undefined,
  ask: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const late = (): void => controller.abort(new Error(`No answer came within the timeout of ${timeoutMs / 1000} s.`));
  const timer = setTimeout(late, timeoutMs);
  const unwatch = onAbort(outer, () => controller.abort(outer?.reason));
  const answer = (async () => ask(controller.signal))();
  try {
    return await unlessAborted(answer, controller.signal);
  } finally {
    clearTimeout(timer);
    unwatch();
    if (controller.signal.aborted) await waitAtMost(answer, STOP_MS);
  }
}

function accept<T>(schema: z.ZodType<T>, answer: unknown): T {
  const { data, error } = schema.safeParse(answer);
  if (!error) return data;
  const problems = error.issues.slice(0, 3).map(({ path, message }) => `${formatPath('answer', path)}: ${message}`);
  throw new Error(`The adapter's answer is not of the right shape. ${problems.join('; ')}`);
}

const hostAnswer = hostSchema.extend({
  systemPrompt: z.string().optional(),
  settings: z.unknown().optional(),
  network: z.boolean().optional(),
});

const evidenceAnswer = z
  .object({
    exitCode: z.int().nullable(),
    error: z.string(),
    stdout: z.string(),
    truncated: z.boolean(),
    stderr: z.string(),
    value: z.unknown(),
    trace: z.array(z.string()),
    writes: z.array(
      z.object({
        path: z.string(),
        kind: z.enum(['added', 'modified', 'deleted']),
        type: z.enum(['file', 'directory', 'symlink']),
      }),
    ),
  })
  .partial();
