import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createMCPClient } from '@ai-sdk/mcp';
import { Given, Then, When } from '@cucumber/cucumber';
import { McpServer as OldMcpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { jsonSchema, tool } from 'ai';
import { execa } from 'execa';
import fc from 'fast-check';
import { toAiTools, type Toolset } from 'inline-tool-executor/ai';
import { registerTools } from 'inline-tool-executor/mcp';
import { loadSkill, loadSkills } from 'inline-tool-executor/skills';
import ts from 'typescript';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { defineChoice } from '../support/parameters.js';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';
import { Offering } from './offering.js';

type Functions = NonNullable<Toolset['functions']>;

/** What the host's side of a toolset has seen. */
class Heard {
  inputs: unknown[] = [];
  results: unknown[] = [];
  output = '';
  warnings: string[] = [];

  constructor(scenario: Scenario) {
    scenario.of(Subjects).set('host', this);
  }
}

function offerFunctions(scenario: Scenario, functions: Functions) {
  Object.assign(scenario.of(Offering).more, { functions, runCode: true });
}

Given('the toolset has {fields}', function (this: Scenario, fields) {
  Object.assign(this.of(Offering).more, fields);
});

Given('the toolset has these functions, which return their input:', function (this: Scenario, yaml) {
  const execute = (input: unknown) => (this.of(Heard).inputs.push(input), input);
  const given = Object.entries(this.parse<Functions>(yaml));
  offerFunctions(this, Object.fromEntries(given.map(([name, fields]) => [name, { execute, ...fields }])));
});

Given("the toolset has a shop's AI SDK tools as functions", function (this: Scenario) {
  const heard = this.of(Heard);
  const id = { type: 'object' as const, properties: { id: { type: 'integer' as const } }, required: ['id'] };
  const echo = (input: unknown) => (heard.inputs.push(input), input);
  offerFunctions(this, {
    orders: tool({
      description: 'Lists orders.',
      inputSchema: z.object({
        status: z.enum(['open', 'paid']).describe('Which ones.'),
        limit: z.int().default(2),
        tags: z.array(z.string()).optional(),
      }),
      outputSchema: z.array(z.object({ id: z.int(), total: z.number().nullable() })),
      execute: (input) => (echo(input), Array.from({ length: input.limit }, (_, id) => ({ id, total: 2.5 }))),
    }),
    assign: tool({ inputSchema: z.object({ to: z.string().nullish(), note: z.string().optional() }), execute: echo }),
    old_zod: tool({ inputSchema: z3.object({ id: z3.number().int() }), execute: echo }),
    json: tool({ inputSchema: jsonSchema(id), execute: echo }),
    lazy: tool({ inputSchema: () => jsonSchema(id), execute: echo }),
    stream: tool({
      inputSchema: z.object({}),
      execute: async function* () {
        yield* ['working', 'done'];
      },
    }),
    whoami: tool({
      inputSchema: z.object({}),
      execute: (_, { toolCallId, messages, abortSignal }) => [
        typeof toolCallId,
        Array.isArray(messages),
        abortSignal?.aborted,
      ],
    }),
    sold_out: tool({ inputSchema: z.object({}), execute: (): Promise<null> => Promise.reject(new Error('None left')) }),
    for_tenant: {
      execute: echo,
      contextSchema: z.object({ tenant: z.string() }),
      description: ({ context }) => context.tenant,
    },
    ask: { execute: (ms: number, { withoutClock }) => withoutClock(setTimeout(ms, 'yes')) },
    hang: { execute: (_, { abortSignal }) => once(abortSignal, 'abort').then(() => echo('aborted')) },
  });
});

Given("the toolset has the AI SDK's tools for an MCP server as functions", async function (this: Scenario) {
  const server = new McpServer({ name: 'sums', version: '1' });
  server.registerTool('add-up', { inputSchema: z.object({ terms: z.array(z.number()) }) }, ({ terms }) => ({
    content: [{ type: 'text', text: String(terms.reduce((sum, term) => sum + term)) }],
  }));
  const [transport, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const client = await createMCPClient({ transport: transport as never });
  this.defer(() => client.close());
  offerFunctions(this, await client.tools());
});

Given(
  'the toolset also has a function "wide" with 600 choices, that returns rows of 600 fields',
  function (this: Scenario) {
    const names = Array.from({ length: 600 }, (_, n) => `f${n}`);
    const row = z.object(Object.fromEntries(names.map((name) => [name, z.string()])));
    const wide = { inputSchema: z.object({ choice: z.enum(names) }), outputSchema: z.array(row), execute: () => [] };
    offerFunctions(this, { ...this.of(Offering).more.functions, wide });
  },
);

defineChoice<object>('unfit', {
  'always needs approval': { needsApproval: true, execute: () => 1 },
  'may need approval': { needsApproval: () => false, execute: () => 1 },
  'has no execute': { inputSchema: z.object({}) },
  'has a broken schema': { inputSchema: { type: 'text' }, execute: () => 1 },
  'is a bare function': () => 1,
});

Given('the toolset has a function "pay" that {unfit}', function (this: Scenario, pay) {
  offerFunctions(this, { pay });
});

Given(/^the (skills in|skill) "(.*)" (?:are|is) offered$/, async function (this: Scenario, kind, given) {
  const path = this.expand(given);
  this.of(Offering).more.skills = kind === 'skill' ? [await loadSkill(path)] : (await loadSkills(path)).skills;
});

Given('{int} skills in {path}, each with long instructions and a script', function (this: Scenario, count, folder) {
  for (let n = 0; n < count; n++) {
    this.write(
      `${folder}/s${n}/SKILL.md`,
      `---\nname: s${n}\ndescription: Does job ${n}\n---\n${'Step. '.repeat(900)}`,
    );
    this.write(`${folder}/s${n}/scripts/job.py`, `"""Prints."""\nimport sys\nprint(${n}, sys.argv[1:])`);
  }
});

Given("the host's home folder is {path}", function (this: Scenario, folder) {
  this.setVariable('HOME', folder);
});

Given(/^the host listens to the toolset's output and results(, and then fails)?$/, function (this: Scenario, fails) {
  const [heard, { more }] = [this.of(Heard), this.of(Offering)];
  more.call = { ...more.call, onOutput: (text) => (heard.output += text) };
  more.onResult = async (result, { name, code }) => {
    await setTimeout(5);
    heard.results.push({ ...result, name, code });
    if (fails) throw new Error('The log is full');
  };
  const others = process.listeners('warning');
  process.removeAllListeners('warning').on('warning', ({ message }) => heard.warnings.push(message));
  this.defer(() => (process.removeAllListeners('warning'), others.map((each) => process.on('warning', each))));
});

defineChoice<Toolset['onResult']>('edits', {
  'removes the images': (result) => (result.displays = result.displays?.map(({ text }) => ({ text }))),
  'deletes the value and the output': (result) => ['value', 'stdout'].map((key) => Reflect.deleteProperty(result, key)),
  'unsets all but the value': (result) =>
    Object.assign(result, { stdout: undefined, changes: null, notices: undefined }),
  'makes the value a bigint': (result) => Object.assign(result, { value: 1n }),
});

Given("the host's onResult {edits}", function (this: Scenario, onResult) {
  this.of(Offering).more.onResult = onResult;
});

When('a call is aborted while its onResult hangs', async function (this: Scenario) {
  const [offering, controller] = [this.of(Offering), new AbortController()];
  const onResult = () => (controller.abort(), new Promise(() => undefined));
  const { run_code } = toAiTools({ ...offering.toToolset(), onResult });
  const options = { toolCallId: '1', messages: [], abortSignal: controller.signal };
  offering.noteReport(JSON.stringify(await run_code.execute!({ code: 'return 1' }, options as never)));
});

When('I try to register the toolset with a server of SDK 1.x', function (this: Scenario) {
  const server = new OldMcpServer({ name: 'old', version: '1' });
  return this.attempt(() => registerTools(server as never, this.of(Offering).toToolset()));
});

Then('the model sees {int} image(s)', function (this: Scenario, count) {
  const { images, text } = this.of(Offering);
  assert.deepEqual(
    images.map((data) => Buffer.from(data, 'base64').toString('latin1', 1, 4)),
    Array(count).fill('PNG'),
  );
  assert.doesNotMatch(text, /iVBOR/);
});

Then('the offers take under {int} KiB', function (this: Scenario, most) {
  const { length } = JSON.stringify(this.of(Offering).listed);
  assert.ok(length < most * 1024, `They take ${length} bytes.`);
});

Then(
  'any names, descriptions and schemas give stubs that Python and TypeScript can parse',
  async function (this: Scenario) {
    const odd = fc.constantFrom(
      'class',
      'from',
      'None',
      'aio',
      'a-b',
      'a_b',
      '__proto__',
      '1',
      '"""',
      '*/',
      'a\nb',
      'ﬁ',
      '数',
    );
    const text = fc.oneof(odd, fc.string({ unit: 'binary', maxLength: 6 }));
    const { schema, object } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.record({
          type: fc.constantFrom('string', 'integer', 'null', ['number', 'null']),
          description: text,
          default: fc.jsonValue({ maxDepth: 1 }),
        }),
        fc.record({ const: fc.jsonValue({ maxDepth: 1 }) }),
        fc.record({ type: fc.constant('array'), items: tie('schema') }),
        fc.record({ anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
        tie('object'),
      ),
      object: fc.record({
        type: fc.constant('object'),
        properties: fc.dictionary(text, tie('schema'), { maxKeys: 3 }),
      }),
    }));
    const one = fc.record({
      description: text,
      inputSchema: fc.oneof(object, schema),
      outputSchema: schema,
      execute: fc.constant(() => 1),
    });
    const stubs = fc
      .sample(fc.dictionary(text, one, { minKeys: 1, maxKeys: 3 }), { seed: 3, numRuns: 60 })
      .map((functions) => {
        const { run_code } = toAiTools({
          ...this.of(Offering).toToolset(),
          functions: functions as Functions,
          runCode: true,
        });
        const [python, typescript] = [...String(run_code.description).matchAll(/^```\w+\n([^]*?)\n```$/gm)].map(
          (match) => match[1],
        );
        assert.deepEqual(ts.transpileModule(typescript, { reportDiagnostics: true }).diagnostics, [], typescript);
        return { python, count: Object.keys(functions).length };
      });
    const check = `import ast, json, sys
for each in json.load(sys.stdin):
    compile(each["python"], "stubs", "exec")
    assert len({node.name for node in ast.parse(each["python"]).body[0].body}) == each["count"], each`;
    await execa('python3', ['-c', check], { input: JSON.stringify(stubs) });
  },
);
