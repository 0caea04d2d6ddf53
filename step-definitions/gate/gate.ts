import type { ContextOptions } from 'inline-tool-executor';
import type { Verdict } from 'inline-tool-executor/gate';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

/** What runTests() and testAndCommit() share in a scenario. */
export class Gate {
  /** What the context has to grant for the project's runners to start. */
  grants: ContextOptions = {};
  signal?: AbortSignal;

  constructor(private readonly scenario: Scenario) {}

  /** Of the last run, or of a draft's last attempt. */
  get verdict() {
    return this.scenario.of(Subjects).get<Verdict>('verdict');
  }

  /** The scenario's context with those grants. It is writable, unless a step has opened one that is not. */
  async openProject() {
    const { context, contextOptions } = this.scenario;
    if (context && Object.keys(this.grants).every((grant) => grant in contextOptions)) return context;
    await context?.close();
    return this.scenario.open({ writable: true, ...contextOptions, ...this.grants });
  }
}
