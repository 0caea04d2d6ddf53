import { readSignal } from '../base/describe-exit.js';
import type { ToolResult } from '../executor/result.js';
import type { SessionInterpreter } from './interpreter.js';
import type { RunnerName } from './keeper.js';

const NAMES = { python: 'Python', javascript: 'Node', bash: 'Bash' };

export interface Verdict {
  state: NonNullable<ToolResult['state']>;
  notices: string[];
}

/** Knows which variables a session's user counts on, and so what a result has to say of them. */
export class Variables {
  /** For each runner: the last call that left it variables, and how often it had ended by then. */
  private readonly expected = new Map<RunnerName, { after: number; exits: number }>();
  /** Why the whole cell went, for the next call and for each runner that has yet to hear of it. */
  private readonly losses = new Map<RunnerName | 'next', string>();

  /** `cause` completes "The session was emptied, since …". */
  loseAll(cause: string): void {
    const notice = `The session was emptied, since ${cause}. Its variables, scratch files and processes are gone.`;
    for (const key of [...this.expected.keys(), 'next' as const]) this.losses.set(key, notice);
    this.expected.clear();
  }

  /** For a call that ran no code in the session. It tells of a loss, which the next call that does still hears of. */
  peek(runner: RunnerName, interpreter?: SessionInterpreter): Verdict {
    const loss = this.losses.get(runner) ?? this.losses.get('next');
    if (loss) return { state: 'lost', notices: [loss] };
    const isGone = runner !== 'bash' && this.expected.has(runner) && interpreter?.isStarted === false;
    return isGone ? describeLoss(runner, interpreter, 'between calls') : { state: 'kept', notices: [] };
  }

  /** Once the interpreter is up for a call. */
  checkBefore(runner: RunnerName, interpreter: SessionInterpreter): Verdict {
    const expected = this.expected.get(runner);
    const verdict = this.take(runner);
    this.expect(runner, interpreter);
    if (!expected || expected.exits === interpreter.exits) return verdict;
    if (expected.after !== interpreter.after) return describeLoss(runner, interpreter, 'between calls');
    return {
      state: 'kept',
      notices: [`${describeEnd(runner, interpreter)} between calls, and was brought back with its variables.`],
    };
  }

  /** After a call, with its interpreter up again unless it could not be started. */
  checkAfter(runner: RunnerName, interpreter: SessionInterpreter, call: number): Verdict {
    const expected = this.expected.get(runner);
    const isUp = interpreter.pids.length > 0;
    this.expect(runner, interpreter);
    if (!isUp) this.expected.delete(runner);
    if (isUp && interpreter.after === call) return { state: 'kept', notices: [] };
    if (!isUp || interpreter.after !== expected?.after) return describeLoss(runner, interpreter, 'in this call');
    const closed = runner === 'python' ? ' Its pipes and sockets are closed.' : '';
    return {
      state: 'restored',
      notices: [`${describeEnd(runner, interpreter)}, so its variables are as before this call.${closed}`],
    };
  }

  /** Like `peek` after `loseAll`, for the call that thereby hears of it. */
  take(runner: RunnerName): Verdict {
    const verdict = this.peek(runner);
    for (const key of [runner, 'next'] as const) this.losses.delete(key);
    return verdict;
  }

  private expect(runner: RunnerName, { after, exits }: SessionInterpreter): void {
    this.expected.set(runner, { after, exits });
  }
}

function describeLoss(runner: RunnerName, interpreter: SessionInterpreter, when: string): Verdict {
  const why = runner === 'python' ? ' No copy is kept of a Python that has threads, or has no memory to spare.' : '';
  return { state: 'lost', notices: [`${describeEnd(runner, interpreter)} ${when}, and its variables are gone.${why}`] };
}

function describeEnd(runner: RunnerName, { status }: SessionInterpreter): string {
  const signal = readSignal(status);
  return `${NAMES[runner]} ${signal ? `was ended by ${signal}` : `exited with code ${status}`}`;
}
