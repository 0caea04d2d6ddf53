// A turn edits code in a draft, and testAndCommit lets it land once the tests pass.
//
//   node examples/turn.js              with a scripted model, which needs no key
//   node examples/turn.js model.mjs    with that module's default export, a model from any AI SDK provider:
//
//     import { anthropic } from '@ai-sdk/anthropic';
//     export default anthropic('claude-sonnet-4-5');
import { pathToFileURL } from 'node:url';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { testAndCommit } from 'inline-tool-executor/gate';
import { runTurn } from 'inline-tool-executor/harness';
import { z } from 'zod';
import { scriptModel } from './turn-model.js';

const spellMedian = (...lines) => `export function median(numbers) {\n  ${lines.join('\n  ')}\n}\n`;
const SORT = 'const sorted = numbers.toSorted((a, b) => a - b);';
const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { median } from './median.mjs';

test('an odd count', () => assert.equal(median([10, 1, 2]), 2));
test('an even count', () => assert.equal(median([4, 1, 3, 2]), 2.5));
`;

// The scripted model's first fix is incomplete, so that the gate has something to send back.
const model = process.argv[2]
  ? (await import(pathToFileURL(process.argv[2]).href)).default
  : scriptModel(
      { read_file: { path: 'median.mjs' } },
      { write_file: { path: 'median.mjs', text: spellMedian(SORT, 'return sorted[sorted.length >> 1];') } },
      'The numbers are now sorted first.',
      {
        write_file: {
          path: 'median.mjs',
          text: spellMedian(SORT, 'return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;'),
        },
      },
      'An even count now gives the mean of the middle two.',
    );

const tools = [
  {
    name: 'read_file',
    description: 'Returns the text of a file in the project',
    inputSchema: z.object({ path: z.string() }),
    capabilities: { writes: false },
    code: 'return open(input_data["path"]).read()',
  },
  {
    name: 'write_file',
    description: 'Replaces a file in the project with the given text',
    inputSchema: z.object({ path: z.string(), text: z.string() }),
    code: 'open(input_data["path"], "w").write(input_data["text"])',
  },
];

const executor = new InlineToolExecutor();
// A temporary project. writePaths keeps the model from passing the tests by editing them.
const context = await SkillContext.open({ writable: true, writePaths: ['median.mjs'] });
try {
  await context.write('median.mjs', spellMedian('return numbers[numbers.length >> 1];'));
  await context.write('median.test.mjs', TESTS);
  const draft = await context.draft();

  let history = [];
  const ask = async (message) => {
    console.log(`\nuser: ${message}`);
    const turn = await runTurn({ model, executor, context: draft, tools, history, message });
    for (const { toolName, kind, reason = '' } of turn.outcomes) console.log(`  ${toolName}: ${kind} ${reason}`);
    for (const { source, message } of turn.problems) console.log(`  problem (${source}): ${message}`);
    console.log(`model: ${turn.text}`);
    history = turn.messages;
    return turn.text;
  };

  await ask('median([10, 1, 2]) should be 2. Fix median.mjs.');
  const { status, committed, attempts } = await testAndCommit(executor, draft, {
    // This is a bug fix, so a test that failed before must pass too.
    relatedMustPass: true,
    repair: ({ failures }) =>
      ask(`These tests fail. Fix the code.\n${failures.map(({ test, message }) => `${test}: ${message}`).join('\n')}`),
  });

  console.log(`\nThe gate: ${status} after ${attempts.length} test runs; ${committed ? '' : 'nothing '}committed.`);
  for (const { id } of await context.tracker.history()) console.log(await context.tracker.diff(id));
  process.exitCode = committed ? 0 : 1;
} finally {
  await context.close();
  await executor.close();
}
