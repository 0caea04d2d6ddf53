import assert from 'node:assert/strict';
import { generateText } from 'ai';
import type { CallOptions, Draft, InlineTool, SkillContext } from 'inline-tool-executor';
import { runTurn, type TurnOptions, type TurnResult } from 'inline-tool-executor/harness';
import { z } from 'zod';
import type { Scenario } from '../support/world.js';
import { Callback } from './callback.js';
import { ScriptedServer } from './scripted-server.js';
import { FORMATS } from './wire-formats.js';

/** Some scenarios are about wrong options, so these are not held to the types of `TurnOptions`. */
type Fields = Record<string, unknown>;

/** What one scenario's turns are made of, and what came of them. */
export class Rig {
  readonly server = new ScriptedServer();
  format = 'openai';
  options: Fields = {};
  readonly tools: Fields[] = [];
  readonly hostTools: Record<string, Fields> = {};
  readonly hooks: Fields = {};
  canceller = new AbortController();
  /** What one host tool has left for another. */
  remembered: unknown;

  readonly turns: TurnResult[] = [];
  /** The last turn's JSON, taken as it ended. */
  turnAtItsEnd = '';
  /** The tools as the executor got them. */
  readonly executed: InlineTool[] = [];
  /** The names of the tools that ran, with those that overlapped in one list. */
  readonly waves: string[][] = [];
  readonly running = new Set<Promise<unknown>>();
  private readonly callbacks = new Map<string, Callback>();
  private isWatching = false;

  constructor(readonly scenario: Scenario) {
    scenario.executorOptions.spares ??= 0;
    scenario.defer(() => this.server.close());
  }

  get turn() {
    return this.turns.at(-1) ?? assert.fail('No turn has ended.');
  }

  /** The model's server, which listens from its first use on. */
  async listen() {
    this.scenario.names.modelPort ??= String(await this.server.start());
    return this.server;
  }

  /** The tool of that name. A host tool is made if there is none. */
  findTool(name: string) {
    return (
      this.tools.find((tool) => tool.name === name) ?? (this.hostTools[name] ??= { inputSchema: z.looseObject({}) })
    );
  }

  addHostTool(name: string, behaviour: string) {
    const call = this.define(`the host tool "${name}"`, behaviour);
    const execute = (input: unknown, options: unknown) => this.watch(name, call(input, options));
    this.hostTools[name] = { inputSchema: z.looseObject({}), execute };
  }

  /** Makes a function of the host's, which later steps find under this title. */
  define(title: string, behaviour: string) {
    return this.callbacks.set(title, new Callback(this, behaviour)).get(title)!.call;
  }

  findCallback(title: string) {
    return this.callbacks.get(title) ?? assert.fail(`No step has defined ${title}.`);
  }

  /** Puts the process's clock forward for the rest of the scenario. Timers do not notice. */
  skipMs(ms: number) {
    const { now } = performance;
    performance.now = () => now.call(performance) + ms;
    this.scenario.defer(() => (performance.now = now));
  }

  /** Runs a turn, then has both providers take its messages as the history of another. */
  async run(more: Partial<TurnOptions> = {}) {
    const { scenario, tools, hostTools, hooks } = this;
    const model = (await this.listen()).connect(this.format);
    const context = scenario.target ?? (await scenario.open({ writable: true }));
    const options = { model, executor: this.watchExecutor(), context, tools, hostTools, hooks, message: 'Go.' };
    const turn = await runTurn({ ...options, signal: this.canceller.signal, ...this.options, ...more } as TurnOptions);
    this.turns.push(turn);
    this.turnAtItsEnd = JSON.stringify(turn);
    await continueElsewhere(turn);
    return turn;
  }

  /** The scenario's real executor, made to note what it is given and what it gives. */
  private watchExecutor() {
    const { executor, results } = this.scenario;
    if (this.isWatching) return executor;
    this.isWatching = true;
    const execute = executor.execute.bind(executor);
    const watched = (tool: InlineTool, context: SkillContext | Draft, call?: CallOptions) => {
      this.executed.push(tool);
      const result = execute(tool, context, call);
      result.then((each) => results.push(each)).catch(() => undefined);
      return this.watch(String(tool.name), result);
    };
    return Object.assign(executor, { execute: watched });
  }

  private watch<Answer>(name: string, answer: Answer) {
    if (this.running.size === 0) this.waves.push([]);
    this.waves.at(-1)!.push(name);
    if (answer instanceof Promise) {
      const forget = () => this.running.delete(answer);
      this.running.add(answer);
      answer.then(forget, forget);
    }
    return answer;
  }
}

async function continueElsewhere({ messages }: TurnResult) {
  const examiner = new ScriptedServer();
  await examiner.start();
  try {
    for (const format of Object.keys(FORMATS)) {
      await generateText({
        model: examiner.connect(format),
        messages: [...messages, { role: 'user', content: 'More.' }],
      });
    }
  } finally {
    examiner.close();
  }
}
