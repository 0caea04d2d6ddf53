import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import type { Scenario } from '../support/world.js';
import { rigOf } from './rig.js';

const call = fc.record({
  call: fc.oneof(fc.constantFrom('echo', 'broken', 'long', 'stop', 'read_artifact'), fc.string({ unit: 'grapheme' })),
  raw: fc.oneof(fc.constantFrom('{}', '{"a":1}', '{"id":"$artifact"}'), fc.json({ maxDepth: 2 }), fc.string()),
  id: fc.constantFrom('a', 'a_1', '', undefined),
});
const text = fc.record({ say: fc.constantFrom('', '\n', 'Well.') });
const reply = fc.oneof(
  { weight: 6, arbitrary: fc.array(fc.oneof({ weight: 5, arbitrary: call }, text), { minLength: 1, maxLength: 4 }) },
  fc.constantFrom<unknown>({ status: 400 }, 'rubbish'),
);
const budget = fc.record({
  maxSteps: fc.integer({ min: 1, max: 4 }),
  maxToolCalls: fc.nat(8),
  maxReflections: fc.nat(2),
});

Then('{int} turns with random replies and budgets all end well', async function (this: Scenario, numRuns) {
  const rig = await rigOf(this);
  const tools = await rig.evaluate(`{
    broken: () => { throw new Error('broken'); },
    long: () => 'x'.repeat(13000),
    stop: () => cancel(),
  }`);
  for (const [name, execute] of Object.entries(tools)) {
    rig.options.hostTools[name] = { ...rig.options.hostTools.echo, execute };
  }
  const endings = new Set<string>();
  const property = fc.asyncProperty(
    fc.array(reply, { minLength: 2, maxLength: 5 }),
    budget,
    async (replies, limits) => {
      rig.server.replies = [...replies];
      rig.server.requests = [];
      rig.server.reflectionRequests = [];
      rig.canceller = new AbortController();
      const { stopReason, outcomes, problems, messages } = await rig.run({ budget: limits });
      endings.add(stopReason);
      assert.doesNotMatch(JSON.stringify(problems), /The request holds/);
      assert.ok(rig.server.requests.length <= limits.maxSteps);
      assert.ok(rig.server.reflectionRequests.length <= limits.maxReflections);
      assert.ok(outcomes.filter(({ reason }: any) => reason !== 'deadline').length <= limits.maxToolCalls);
      assert.equal(
        messages.flatMap(({ role, content }: any) => (role === 'tool' ? content : [])).length,
        outcomes.length,
      );
    },
  );
  await fc.assert(property, { seed: 7, numRuns });
  assert.deepEqual([...endings].sort(), ['answered', 'cancelled', 'model-error', 'steps']);
});
