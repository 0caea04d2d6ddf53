import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs work with a signal that Ctrl-C aborts, so that it can end its tools and clean up. The exit status is then the
 * shell's usual one for that signal. A second Ctrl-C ends the command at once.
 */
export async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = (name: NodeJS.Signals): void => {
    const status = 128 + constants.signals[name];
    // npx passes on the Ctrl-C that the terminal has sent us already.
    if (controller.signal.aborted && performance.now() - abortedAt > 500) process.exit(status);
    if (controller.signal.aborted) return;
    abortedAt = performance.now();
    process.once('exit', () => (process.exitCode = status));
    controller.abort();
  };
  let abortedAt = 0;
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
