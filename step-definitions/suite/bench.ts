import assert from 'node:assert/strict';
import { type HostAdapter, inlineAdapter, loadSuite, type Run, RunStore, runSuite } from 'inline-tool-executor/suite';
import { parse, stringify } from 'yaml';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';

export type RunOptions = NonNullable<Parameters<typeof runSuite>[2]>;

/** Where a scenario measures "suite.yaml", and the runs that it has made or loaded. */
export class Bench {
  /** Without one, tools run in the sandbox. */
  adapter?: HostAdapter;
  /** The options that suit that adapter. */
  defaults: RunOptions = {};
  /** What the latest run has told of its progress, such as "2/5". */
  told: string[] = [];
  readonly runs: Run[] = [];

  constructor(private readonly scenario: Scenario) {}

  get run() {
    return this.scenario.of(Subjects).get<Run>('run');
  }

  get lastTwo() {
    assert.ok(this.runs.length >= 2, 'There have not been two runs.');
    return this.runs.slice(-2);
  }

  use(adapter: HostAdapter, defaults: RunOptions = {}) {
    Object.assign(this, { adapter, defaults });
  }

  writeSuite(onlyCase: object) {
    this.scenario.write('suite.yaml', stringify({ skill: './text-tools', cases: [{ id: 'only', ...onlyCase }] }));
  }

  /** Leaves `{skill}` as it is, since an agent's command has a use of its own for it. */
  parseArguments<Item>(text: string): Item[] {
    const parts = text.split('{skill}').map((part) => this.scenario.expand(part));
    return parse(parts.join('{skill}'));
  }

  openStore() {
    return RunStore.open(this.scenario.locate('.assay/runs'));
  }

  /** `network` is the inline adapter's option. */
  async measure({ network, ...options }: RunOptions & { network?: boolean }, adapter = this.adapter) {
    const { scenario } = this;
    const told: string[] = (this.told = []);
    scenario.of(Subjects).set('progress', { told });
    const suite = await loadSuite(scenario.locate('suite.yaml'));
    const run = await runSuite(suite, adapter ?? inlineAdapter(scenario.createExecutor(), { network }), {
      ...this.defaults,
      ...options,
      onProgress: (progress) => {
        told.push(`${progress.done}/${progress.total}`);
        options.onProgress?.(progress);
      },
    }).catch((error: Error & { run?: Run }) => {
      if (error.run) this.note(error.run);
      throw error;
    });
    this.note(run);
  }

  /** Makes it "the run", and its id `{run}`. "The first case" has its interval to four places. */
  note(run: Run) {
    const subjects = this.scenario.of(Subjects);
    const [first] = run.cases;
    this.runs.push(run);
    this.scenario.names.previousRun = this.scenario.names.run;
    this.scenario.names.run = run.id;
    subjects.set('run', run);
    subjects.set('first case', { ...first, interval: first.interval.map((end) => Number(end.toFixed(4))) });
  }
}
