import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { findSleeper, type Offering } from '../ai/offering.js';
import { prepareShell, Shell, start } from '../cli/shell.js';
import { createHostFolder } from '../support/host-program.js';
import { waitFor } from '../support/processes.js';
import { PROJECT } from '../support/world.js';

interface Connection extends Offering {
  client: Client;
  serverLog: string;
  content: any[];
}

async function connect(scenario: Connection, command: string, args: string[], options = {}) {
  const transport = new StdioClientTransport({ command, args, env: prepareShell(scenario), cwd: '/', stderr: 'pipe' });
  scenario.serverLog = '';
  transport.stderr!.on('data', (chunk) => (scenario.serverLog += chunk));
  const client = (scenario.client = new Client({ name: 'scenario', version: '1' }, options));
  scenario.defer(() => client.close());
  await client.connect(transport).catch((error) => assert.fail(`${error.message}\n${scenario.serverLog}`));
  scenario.listed = (await client.listTools()).tools;
}

Given(/^an MCP client( of the newest protocol)? starts `(.*)`$/, function (this: Connection, isNewest, line) {
  const options = isNewest ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  return connect(this, '/bin/sh', ['-c', `exec ${this.expand(line)}`], options);
});

Given('an MCP client uses the configuration in {string}', function (this: Connection, page) {
  const [, block] = /^```json.*\n([^]*?)^```$/m.exec(fs.readFileSync(join(PROJECT, page), 'utf8'))!;
  const placed = block
    .replaceAll('/path/to/skills', join(PROJECT, 'examples'))
    .replaceAll('/path/to/work', this.sandboxDir);
  const [{ command, args }]: any[] = Object.values(
    JSON.parse(placed.replaceAll('/path/to/project', createHostFolder(this))).mcpServers,
  );
  return connect(this, command, args);
});

Given(/^an MCP client starts a host whose executor has (\{.*\})$/, function (this: Connection, options) {
  const program = `
    import { McpServer } from '@modelcontextprotocol/server';
    import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
    import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
    import { registerTools } from 'inline-tool-executor/mcp';
    const server = new McpServer({ name: 'host', version: '1' });
    const context = await SkillContext.open({ sandboxDir: ${JSON.stringify(this.sandboxDir)} });
    const executor = new InlineToolExecutor(${JSON.stringify(this.parse(options))});
    registerTools(server, { executor, context, tools: ${JSON.stringify(this.offered)} });
    await server.connect(new StdioServerTransport());`;
  return connect(this, process.execPath, [this.write(join(createHostFolder(this), 'server.mjs'), program)]);
});

Given('a skill whose instructions fill 20 KiB and end in {string}', function (this: Connection, ending) {
  this.write('{skill}/SKILL.md', `---\nname: skill\ndescription: Long\n---\n${'Read on.\n'.repeat(2300)}${ending}`);
});

When(/^the MCP client calls "(.*)" with (\{[^]*\})$/, async function (this: Connection, name, input) {
  const { content, structuredContent, isError }: any = await this.client.callTool({
    name,
    arguments: this.parse(input),
  });
  assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  this.told = { text: content[0].text, report: structuredContent, isError };
  this.content = content;
});

When('the MCP client cancels {string} while it sleeps', async function (this: Connection, name) {
  const controller = new AbortController();
  const call = this.client.callTool({ name, arguments: {} }, { signal: controller.signal });
  await waitFor(() => findSleeper(this));
  controller.abort();
  await assert.rejects(call);
});

When(/^a client of `(.*)` hangs up while "(.*)" sleeps$/, async function (this: any, line, name) {
  // The official client follows a hang-up with signals, which would hide a server that stays.
  const server = start(this, ['/bin/sh', '-c', `exec ${this.expand(line)}`]);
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
  this.of(Shell).last = await server;
});

Then(/^the MCP result shows the images "(.*)"$/, function (this: Connection, paths: string) {
  const images = this.content.filter(({ type }) => type === 'image').map(({ mimeType, data }) => ({ mimeType, data }));
  const expected = paths
    .split(', ')
    .filter(Boolean)
    .map((path) => ({ mimeType: 'image/png', data: fs.readFileSync(this.locate(path), 'base64') }));
  assert.deepEqual(images, expected);
});

Then(/^the MCP result ends by saying `(.*)`$/, function (this: Connection, words) {
  assert.ok(this.content.at(-1).text.includes(words), this.content.at(-1).text);
});

Then(
  /^the MCP (instructions|resource|prompt)(?: "(.*)")? (holds?|lacks?) `(.*)`$/,
  async function (this: Connection, kind, name, verb, words) {
    const readers: Record<string, () => any> = {
      instructions: () => this.client.getInstructions(),
      resource: async () => ((await this.client.readResource({ uri: name })).contents[0] as any).text,
      prompt: async () => ((await this.client.getPrompt({ name })).messages[0].content as any).text,
    };
    const text = await readers[kind]();
    assert.equal(text.includes(words), verb.startsWith('hold'), text);
  },
);

Then('the MCP resources are {string}', async function (this: Connection, uris) {
  assert.equal((await this.client.listResources()).resources.map(({ uri }) => uri).join(', '), uris);
});

Then(
  'the MCP resource {string} cannot be read once {string} is a link to {string}',
  async function (this: Connection, uri, path, target) {
    fs.rmSync(this.locate(path));
    fs.symlinkSync(this.expand(target), this.locate(path));
    await assert.rejects(this.client.readResource({ uri }), /leads out of the skill's folder/);
  },
);

Then(/^the MCP server logs `(.*)`$/, function (this: Connection, words) {
  return waitFor(() => this.serverLog.includes(words), 10_000);
});
