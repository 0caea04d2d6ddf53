import type { Evidence, Host, HostAdapter, Task } from './adapters/host-adapter.js';

/** Evidence to report, and files to put in the workspace first; or an error to throw. */
export type MockAnswer = (Evidence & { files?: Record<string, string | Uint8Array> }) | Error;

/** Gives made-up results, for testing what is built on the suite runner. Its runs are named `mock`, and pinned so. */
export class MockAdapter implements HostAdapter {
  /** All that it was asked to run. */
  readonly tasks: Task[] = [];

  /** A list answers each case's attempts in turn, and starts over at its end. Without a script, each exits with 0. */
  constructor(
    private readonly script: MockAnswer[] | ((task: Task) => MockAnswer | Promise<MockAnswer>) = [],
    private readonly host: Pick<Host, 'model' | 'systemPrompt'> = {},
  ) {}

  describe(): Promise<Host> {
    return Promise.resolve({ ...this.host, name: 'mock', mode: 'observed' });
  }

  async run(task: Task): Promise<Evidence> {
    this.tasks.push(task);
    const { script } = this;
    const answer = Array.isArray(script) ? script[(task.attempt - 1) % script.length] : await script(task);
    if (answer instanceof Error) throw answer;
    const { files = {}, ...evidence } = answer ?? {};
    for (const [path, data] of Object.entries(files)) await task.workspace.context.write(path, data);
    return { exitCode: 0, ...evidence };
  }
}
