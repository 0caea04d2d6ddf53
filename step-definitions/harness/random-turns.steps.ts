import assert from 'node:assert/strict';
import { Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import type { Scenario } from '../support/world.js';
import type { Reply } from './replies.js';
import { Rig } from './rig.js';

const HOST_TOOLS = { broken: 'throws "broken"', long: 'returns 13000 characters', stop: 'cancels the turn' };

const call = fc.record({
  name: fc.oneof(fc.constantFrom('echo', ...Object.keys(HOST_TOOLS), 'read_artifact'), fc.string({ unit: 'grapheme' })),
  args: fc.oneof(fc.constantFrom('{}', '{"a":1}', '{"id":"$artifact"}'), fc.json({ maxDepth: 2 }), fc.string()),
  id: fc.constantFrom('a', 'a_1', '', undefined),
});
const message = fc.record({
  text: fc.constantFrom(undefined, '', '\n', 'Well.'),
  calls: fc.array(call, { maxLength: 4 }),
});
const reply = fc.oneof({ weight: 6, arbitrary: message }, fc.constantFrom<Reply>({ status: 400 }, 'sends rubbish'));
const budget = fc.record({
  maxSteps: fc.integer({ min: 1, max: 4 }),
  maxToolCalls: fc.nat(8),
  maxReflections: fc.nat(2),
});

Then('{int} turns with random replies and budgets all end well', async function (this: Scenario, numRuns) {
  const rig = this.of(Rig);
  const { answer, reflect } = rig.server;
  for (const [name, behaviour] of Object.entries(HOST_TOOLS)) rig.addHostTool(name, behaviour);
  const endings = new Set<string>();
  const scripts = fc.array(reply, { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(scripts, budget, async (replies, limits) => {
    Object.assign(answer, { replies: [...replies], requests: [] });
    reflect.requests = [];
    rig.canceller = new AbortController();
    const { stopReason, outcomes, problems, messages } = await rig.run({ budget: limits });
    endings.add(stopReason);
    assert.doesNotMatch(JSON.stringify(problems), /The request holds/);
    assert.ok(answer.requests.length <= limits.maxSteps);
    assert.ok(reflect.requests.length <= limits.maxReflections);
    assert.ok(outcomes.filter(({ reason }) => reason !== 'deadline').length <= limits.maxToolCalls);
    assert.equal(messages.flatMap((each) => (each.role === 'tool' ? each.content : [])).length, outcomes.length);
  });
  await fc.assert(property, { seed: 7, numRuns });
  assert.deepEqual([...endings].sort(), ['answered', 'cancelled', 'model-error', 'steps']);
});
