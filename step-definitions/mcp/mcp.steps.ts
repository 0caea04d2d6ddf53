import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { type CallToolResult, Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { findSleeper, Offering } from '../ai/offering.js';
import { prepareShell, start } from '../cli/shell.js';
import { createHostFolder } from '../support/host-program.js';
import { waitFor } from '../support/processes.js';
import { Subjects } from '../support/subjects.js';
import { PROJECT, type Scenario } from '../support/world.js';

class Connection {
  client!: Client;
  serverLog = '';

  constructor(private readonly scenario: Scenario) {}

  async open(command: string, args: string[], options = {}) {
    const env = prepareShell(this.scenario);
    const transport = new StdioClientTransport({ command, args, env, cwd: '/', stderr: 'pipe' });
    transport.stderr!.on('data', (chunk) => (this.serverLog += chunk));
    this.client = new Client({ name: 'scenario', version: '1' }, options);
    this.scenario.defer(() => this.client.close());
    await this.client.connect(transport).catch((error) => assert.fail(`${error.message}\n${this.serverLog}`));
    this.scenario.of(Offering).listed = (await this.client.listTools()).tools;
  }
}

Given(/^an MCP client( of the newest protocol)? starts `(.*)`$/, function (this: Scenario, isNewest, line) {
  const options = isNewest ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  return this.of(Connection).open('/bin/sh', ['-c', `exec ${this.expand(line)}`], options);
});

Given('an MCP client uses the configuration in {string}', function (this: Scenario, page) {
  const [, block] = /^```json.*\n([^]*?)^```$/m.exec(fs.readFileSync(join(PROJECT, page), 'utf8'))!;
  const placed = block
    .replaceAll('/path/to/skills', join(PROJECT, 'examples'))
    .replaceAll('/path/to/work', this.sandboxDir);
  const [{ command, args }] = Object.values<{ command: string; args: string[] }>(
    JSON.parse(placed.replaceAll('/path/to/project', createHostFolder(this))).mcpServers,
  );
  return this.of(Connection).open(command, args);
});

Given(/^an MCP client starts a host whose executor has (\{.*\})$/, function (this: Scenario, options) {
  const program = `
    import { McpServer } from '@modelcontextprotocol/server';
    import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
    import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
    import { registerTools } from 'inline-tool-executor/mcp';
    const server = new McpServer({ name: 'host', version: '1' });
    const context = await SkillContext.open({ sandboxDir: ${JSON.stringify(this.sandboxDir)} });
    const executor = new InlineToolExecutor(${JSON.stringify(this.parse(options))});
    registerTools(server, { executor, context, tools: ${JSON.stringify(this.of(Offering).tools)} });
    await server.connect(new StdioServerTransport());`;
  return this.of(Connection).open(process.execPath, [this.write(join(createHostFolder(this), 'server.mjs'), program)]);
});

When('the MCP client calls {path} with {fields}', async function (this: Scenario, name, input) {
  const result = await this.of(Connection).client.callTool({ name, arguments: input });
  const text = readText(result.content[0]);
  assert.deepEqual(JSON.parse(text), result.structuredContent);
  this.of(Offering).noteReport(text, result.isError ?? false);
  this.of(Subjects).set('MCP result', result);
});

When('the MCP client cancels {path} while it sleeps', async function (this: Scenario, name) {
  const controller = new AbortController();
  const call = this.of(Connection).client.callTool({ name, arguments: {} }, { signal: controller.signal });
  await waitFor(() => findSleeper(this));
  controller.abort();
  await assert.rejects(call);
});

When('a client of {code} hangs up while {path} sleeps', async function (this: Scenario, line, name) {
  // The official client follows a hang-up with signals, which would hide a server that stays.
  const server = start(this, ['/bin/sh', '-c', `exec ${line}`]);
  const send = (message: object) => server.stdin!.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  send({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } },
  });
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name, arguments: {} } });
  await waitFor(() => findSleeper(this));
  server.stdin!.end();
  const { exitCode, stderr, timedOut } = await server;
  this.of(Subjects).set('MCP server', { exitCode, stderr, timedOut });
});

Then('the MCP result shows the images {text}', function (this: Scenario, paths: string) {
  const { content } = this.of(Subjects).get<CallToolResult>('MCP result');
  const images = content.filter((part) => part.type === 'image').map(({ mimeType, data }) => ({ mimeType, data }));
  const expected = paths
    .split(', ')
    .filter(Boolean)
    .map((path) => ({ mimeType: 'image/png', data: fs.readFileSync(this.locate(path), 'base64') }));
  assert.deepEqual(images, expected);
});

Then(
  /^the MCP (instructions|resource|prompt)(?: "(.*)")? (contains?|lacks?) "(.*)"$/,
  async function (this: Scenario, kind: keyof typeof READERS, name, verb, words) {
    const text = await READERS[kind](this.of(Connection).client, name);
    assert.equal(text.includes(words), verb.startsWith('contain'), text);
  },
);

Then('the MCP resources are {text}', async function (this: Scenario, uris) {
  const { resources } = await this.of(Connection).client.listResources();
  assert.equal(resources.map(({ uri }) => uri).join(', '), uris);
});

Then('the MCP resource {path} is refused with {text}', async function (this: Scenario, uri, words) {
  await assert.rejects(this.of(Connection).client.readResource({ uri }), (error: Error) =>
    error.message.includes(words),
  );
});

Then('the MCP server logs {text}', function (this: Scenario, words) {
  return waitFor(() => this.of(Connection).serverLog.includes(words), 10_000);
});

const READERS = {
  instructions: (client: Client) => client.getInstructions() ?? assert.fail('The server gave no instructions.'),
  resource: async (client: Client, uri: string) => readText((await client.readResource({ uri })).contents[0]),
  prompt: async (client: Client, name: string) => readText((await client.getPrompt({ name })).messages[0].content),
};

function readText(part: object) {
  assert.ok('text' in part, `This is no text: ${JSON.stringify(part)}`);
  return String(part.text);
}
