// The host's own functions: hooks, host tools and confirmWrite. A scenario says what one does, deed by deed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { waitFor } from '../support/processes.js';
import type { Rig } from './rig.js';

interface Invocation {
  rig: Rig;
  input: Record<string, unknown>;
  /** What the AI SDK gives a tool besides its input. */
  options: { toolCallId: string; messages: unknown[]; abortSignal: AbortSignal };
}

type Deed = (invocation: Invocation, ...words: string[]) => unknown;

/** The first pattern that fits is taken. */
const DEEDS: [RegExp, Deed][] = [
  [/^returns nothing$/, () => undefined],
  [/^returns its input$/, ({ input }) => input],
  [/^returns the list "(\w+)" of its input$/, ({ input }, name) => (input[name] as unknown[]).slice()],
  [/^returns (\d+) characters$/, (_, count) => `${'start'.padEnd(Number(count) - 3, 'x')}end`],
  [/^returns a BigInt$/, () => 1n],
  [/^returns what was remembered$/, ({ rig }) => rig.remembered],
  [
    /^returns the year of its date, its call's id and the number of messages$/,
    ({ input, options }) => [(input.date as Date).getUTCFullYear(), options.toolCallId, options.messages.length],
  ],
  [/^returns (.+)$/, ({ rig }, value) => rig.scenario.parse(value)],
  [/^resolves to (.+)$/, ({ rig }, value) => Promise.resolve(rig.scenario.parse(value))],
  [/^yields "(.*)" and "(.*)"$/, (_, ...values) => yieldEach(values)],
  [/^gives that output as a picture, under the text "(.*)"$/, ({ input }, text) => showPicture(input.output, text)],

  [/^throws "(.*)"$/, (_, message) => assert.fail(new Error(message))],
  [/^rejects with "(.*)"$/, (_, message) => Promise.reject(new Error(message))],
  [/^rejects with an object that has no message$/, () => Promise.reject(Object.create(null))],

  [/^waits (\d+) ms$/, (_, ms) => setTimeout(Number(ms))],
  [/^waits for its abort signal$/, ({ options }) => once(options.abortSignal, 'abort')],
  [/^waits until the turn has ended$/, ({ rig }) => waitFor(() => rig.turns.length > 0)],
  [/^takes (\d+) ms by the clock$/, ({ rig }, ms) => rig.skipMs(Number(ms))],
  [/^holds the thread for (\d+) ms$/, (_, ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, +ms)],
  [/^cancels the turn$/, ({ rig }) => rig.canceller.abort()],

  [/^remembers its input$/, ({ rig, input }) => void (rig.remembered = input)],
  [/^writes "(.*)" to "(.*)"$/, ({ rig }, text, path) => rig.scenario.context.write(path, text)],
  [
    /^finds "(.*)" in "(.*)"$/,
    async ({ rig }, text, path) => assert.equal(String(await rig.scenario.context.read(path)), text),
  ],
  [/^counts the files in the directory$/, ({ rig }) => fs.readdirSync(rig.scenario.sandboxDir).length],
];

/** A function that does as `behaviour` says, and notes its calls. It stays synchronous until a deed has to wait. */
export class Callback {
  /** The first argument of each call. */
  readonly inputs: unknown[] = [];
  /** What it had returned by the end of the turn. */
  readonly answers: unknown[] = [];
  finished = 0;
  private readonly deeds: ((invocation: Invocation) => unknown)[];

  constructor(
    private readonly rig: Rig,
    behaviour: string,
  ) {
    this.deeds = behaviour.split(', then ').map((phrase) => {
      const [pattern, deed] = DEEDS.find(([each]) => each.test(phrase)) ?? assert.fail(`No deed is "${phrase}".`);
      return (invocation) => deed(invocation, ...pattern.exec(phrase)!.slice(1));
    });
  }

  readonly call = (input: unknown, options?: unknown) => {
    const invocation = { rig: this.rig, input, options } as Invocation;
    const turn = this.rig.turns.length;
    const note = (answer: unknown) => {
      if (this.rig.turns.length === turn) this.answers.push(answer);
      return answer;
    };
    this.inputs.push(input);
    let answer: unknown;
    try {
      for (const deed of this.deeds)
        answer = answer instanceof Promise ? answer.then(() => deed(invocation)) : deed(invocation);
      return answer instanceof Promise ? answer.then(note).finally(() => this.finished++) : note(answer);
    } finally {
      if (!(answer instanceof Promise)) this.finished++;
    }
  };
}

async function* yieldEach(values: string[]) {
  yield* values;
}

function showPicture(data: unknown, text: string) {
  const picture = { type: 'image-data', data, mediaType: 'image/png' };
  return { type: 'content', value: [{ type: 'text', text }, picture] };
}
