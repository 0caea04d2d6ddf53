import fs from 'node:fs';
import { type Interpreter, InterpreterFinder } from '../languages/interpreters.js';
import type { ProbeSite } from '../sandbox/backend.js';
import { type Choice, chooseBackend } from '../sandbox/isolation.js';
import { isShortage } from '../tool/errors.js';
import { isInside } from '../workspace/tree/paths.js';
import { Depots } from './depots.js';
import type { Depot } from './depot.js';
import type { ExecutorSettings } from './options.js';
import { CallQueue } from './queue.js';
import { Spares } from './spares.js';

/** What an executor keeps from one call to the next. */
export class Services {
  readonly interpreters = new InterpreterFinder();
  readonly depots = new Depots();
  readonly queue: CallQueue;
  readonly spares: Spares;
  private choice?: Promise<Choice>;

  constructor(readonly settings: ExecutorSettings) {
    this.queue = new CallQueue(settings.concurrency);
    this.spares = new Spares(settings.spares);
  }

  /** Probes once. A failure is not remembered, since the user may be installing the cure. */
  async chooseBackend({ runtime }: Depot, sandboxDir?: string): Promise<Choice> {
    const site: ProbeSite = { runtime, sandboxDir, findInterpreter: (name) => this.findTrusted(name, sandboxDir) };
    const choosing = (this.choice ??= chooseBackend(this.settings.isolation, this.settings.require, site));
    let choice: Choice | undefined;
    try {
      return (choice = await choosing);
    } finally {
      if (!choice?.backend && this.choice === choosing) this.choice = undefined;
    }
  }

  async close(): Promise<void> {
    await this.spares.close();
    await this.depots.close();
  }

  /** By its real path, which leaves any virtualenv and its settings behind. */
  private async findTrusted(name: 'python' | 'node', sandboxDir?: string): Promise<Interpreter | undefined> {
    for (const given of new Set([undefined, this.settings.interpreters[name]])) {
      const found = await this.interpreters.find(name, given, sandboxDir).catch((error: unknown) => {
        if (isShortage(error)) throw error;
      });
      if (!found) continue;
      const executable = fs.realpathSync(found.executable);
      if (![executable, found.executable].some((path) => sandboxDir && isInside(path, sandboxDir)))
        return { ...found, executable };
    }
    return undefined;
  }
}
