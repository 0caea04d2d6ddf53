// What runs the attempts. A scenario that names nothing gets the inline adapter.
import { Given } from '@cucumber/cucumber';
import { commandAdapter, type HostAdapter, type Task } from 'inline-tool-executor/suite';
import { MockAdapter } from 'inline-tool-executor/suite/testing';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';
import { Bench } from './bench.js';

const ANSWERS = { pass: {}, fail: { exitCode: 1 }, unknown: new Error('no answer') };

Given(/^the agent (\[.*\])(?: with (\{.*\}))?$/, function (this: Scenario, words: string, options?: string) {
  const command = this.of(Bench).parseArguments<string>(words);
  this.of(Bench).use(commandAdapter({ command, ...this.parse<object>(options ?? '{}') }), { concurrency: 1 });
});

Given(
  /^a mock adapter whose attempts go "(.*)"(?:, on a host with (\{.*\}))?$/,
  function (this: Scenario, script: string, host?: string) {
    const answers = script.split(', ').flatMap((part) => {
      const [count, verdict] = part.split(' ');
      return Array.from({ length: Number(count) }, () => ANSWERS[verdict as keyof typeof ANSWERS]);
    });
    this.of(Bench).use(new MockAdapter(answers, this.parse(host ?? '{}')), { repeats: answers.length });
  },
);

defineChoice<Partial<HostAdapter>>('adapterConduct', {
  'that cannot describe itself': { describe: () => Promise.reject(new Error('no such account')) },
  ...atSecondAttempt({
    'throws the error "at once"': () => raise(new Error('at once')),
    'rejects with the text "later"': () => Promise.reject('later'),
    'throws an object with no prototype': () => raise(Object.create(null)),
    'never answers': () => new Promise(() => undefined),
    'gives its exit code as a text': async () => ({ exitCode: '0' }),
    'answers undefined': async () => undefined,
    'gives only its stdout': async () => ({ stdout: 'done' }),
    'writes "out/a" and lists no write': (task) => writeAndList(task, []),
    'writes "out/a" and lists it': (task) => writeAndList(task, [{ path: 'out/a', kind: 'added', type: 'file' }]),
  }),
});

Given('an adapter {adapterConduct}', function (this: Scenario, conduct: Partial<HostAdapter>) {
  this.of(Bench).use({ describe: async () => ({ name: 'own', mode: 'observed' }), run: succeed, ...conduct });
});

function atSecondAttempt(deeds: Record<string, (task: Task) => Promise<unknown>>) {
  return Object.fromEntries(
    Object.entries(deeds).map(([phrase, deed]) => [
      `whose second attempt ${phrase}`,
      { run: (task: Task) => (task.attempt === 2 ? deed(task) : succeed()) } as Partial<HostAdapter>,
    ]),
  );
}

async function succeed() {
  return { exitCode: 0 };
}

function raise(error: unknown): never {
  throw error;
}

async function writeAndList({ workspace }: Task, writes: object[]) {
  await workspace.context.write('out/a', '');
  return { writes };
}
