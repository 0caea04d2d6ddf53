import assert from 'node:assert/strict';
import { generateText } from 'ai';
import { InlineToolExecutor } from 'inline-tool-executor';
import { BACKEND, type Scenario } from '../support/world.js';
import { ScriptedServer } from './scripted-server.js';
import { FORMATS } from './wire-formats.js';

/** A real executor that notes what it is given, and which calls overlap. */
class WatchedExecutor extends InlineToolExecutor {
  given: any[] = [];
  waves: string[][] = [];
  running = new Set<Promise<unknown>>();

  override execute(tool: any, context: any, call?: any): Promise<any> {
    this.given.push(tool);
    if (this.running.size === 0) this.waves.push([]);
    this.waves.at(-1)!.push(tool.name);
    const result = super.execute(tool, context, call).finally(() => this.running.delete(result));
    this.running.add(result);
    return result;
  }
}

/** What one scenario's turns are made of, and what came of them. */
export class Rig {
  format = 'openai';
  options: any = { tools: [], hostTools: {}, hooks: {} };
  /** What hooks and host tools have put down, as `notes.name`. */
  notes: Record<string, any> = {};
  turns: any[] = [];
  canceller = new AbortController();
  private ownExecutor?: WatchedExecutor;

  constructor(
    private readonly scenario: Scenario,
    readonly server: ScriptedServer,
  ) {}

  get turn() {
    assert.ok(this.turns.length > 0, `No turn has ended. ${this.scenario.thrown?.stack}`);
    return this.turns.at(-1);
  }

  get executor() {
    if (this.ownExecutor) return this.ownExecutor;
    const executor = new WatchedExecutor({ isolation: BACKEND, spares: 0, ...this.scenario.executorOptions });
    this.scenario.defer(() => executor.close());
    return (this.ownExecutor = executor);
  }

  /** Puts the process's clock forward for the rest of the scenario. Timers do not notice. */
  skipMs(ms: number) {
    const { now } = performance;
    performance.now = () => now.call(performance) + ms;
    this.scenario.defer(() => (performance.now = now));
  }

  /** Evaluates a host's function or object, as a step spells it. */
  async evaluate(code: string) {
    const { z } = await import('zod');
    const { setTimeout: sleep } = await import('node:timers/promises');
    const { default: fs } = await import('node:fs');
    const scope = {
      z,
      sleep,
      fs,
      notes: this.notes,
      context: this.scenario.context,
      cancel: () => this.canceller.abort(),
      skipMs: (ms: number) => this.skipMs(ms),
    };
    return new Function(...Object.keys(scope), `return (${this.scenario.expand(code)})`)(...Object.values(scope));
  }

  /** Runs a turn, then has both providers take its messages as the history of another. */
  async run(more: object = {}) {
    const { runTurn } = await import('inline-tool-executor/harness');
    const { scenario, server, executor } = this;
    const context = scenario.draft ?? scenario.context ?? (await scenario.open({ writable: true }));
    const turn = await runTurn({
      ...{ model: server.connect(this.format), executor, context, message: 'Go.', signal: this.canceller.signal },
      ...this.options,
      ...more,
    });
    this.turns.push(turn);
    this.notes.turnAtItsEnd = JSON.stringify(turn);
    const examiner = await new ScriptedServer().start();
    try {
      for (const format of Object.keys(FORMATS)) {
        await generateText({
          model: examiner.connect(format),
          messages: [...turn.messages, { role: 'user', content: 'More.' }],
        });
      }
    } finally {
      examiner.close();
    }
    return turn;
  }
}

const rigs = new WeakMap<Scenario, Rig>();

export async function rigOf(scenario: Scenario) {
  if (!rigs.has(scenario)) {
    const server = await new ScriptedServer().start();
    scenario.defer(() => server.close());
    scenario.names.modelPort = String(server.port);
    rigs.set(scenario, new Rig(scenario, server));
  }
  return rigs.get(scenario)!;
}

/** Fields that `expected` leaves out may be anything, "<absent>" must be missing, and "…" in a text is any text. */
export function assertMatches(actual: any, expected: any, whole = actual) {
  const message = `Expected ${JSON.stringify(expected)} in ${JSON.stringify(whole)?.slice(0, 3000)}`;
  if (expected === '<absent>') return assert.equal(actual, undefined, message);
  if (typeof expected === 'string' && expected.includes('…')) {
    const parts = expected.split('…').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return assert.ok(typeof actual === 'string' && new RegExp(`^${parts.join('.*')}$`, 's').test(actual), message);
  }
  if (typeof expected !== 'object' || expected === null) return assert.equal(actual, expected, message);
  assert.ok(typeof actual === 'object' && actual !== null, message);
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, message);
  for (const key of Object.keys(expected)) assertMatches(actual[key], expected[key], whole);
}
