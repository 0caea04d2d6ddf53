// The ways from a toolset to a model: a provider of the AI SDK, or an MCP client in this process.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { generateText, stepCountIs, streamText } from 'ai';
import { toAiTools } from 'inline-tool-executor/ai';
import { registerTools } from 'inline-tool-executor/mcp';
import { Subjects } from '../support/subjects.js';
import type { Scenario } from '../support/world.js';
import { Offering } from './offering.js';
import { findFault, PROVIDERS, type ScriptedCall, type SeenTool } from './providers.js';
import { startScriptedServer } from './scripted-server.js';

/** Notes the tools that the model is offered and, if it makes a call, what it gets back. */
export async function converse(scenario: Scenario, call?: ScriptedCall, isStream = false) {
  const offering = scenario.of(Offering);
  if (offering.route === 'MCP') return converseOverMcp(scenario, call);
  const { options, requests } = await prepareRequest(scenario, call ? [call] : []);
  const { text, warnings } = isStream ? streamText(options) : await generateText(options);
  assert.deepEqual([await text, await warnings], ['Done', []]);
  offering.listed = requests[0].tools;
  if (!call) return;
  const result = requests[1].result();
  offering.noteReport(result.text, result.isError, result.images);
}

export async function prepareRequest(scenario: Scenario, calls: ScriptedCall[]) {
  const offering = scenario.of(Offering);
  const { requests, model } = await startScriptedServer(scenario, PROVIDERS[offering.route], calls);
  const tools = toAiTools(offering.toToolset());
  return { options: { model, tools, prompt: 'Go', stopWhen: stepCountIs(5), maxRetries: 0 }, requests };
}

async function converseOverMcp(scenario: Scenario, call?: ScriptedCall) {
  const offering = scenario.of(Offering);
  const server = new McpServer({ name: 'host', version: '1' });
  registerTools(server, offering.toToolset());
  const client = new Client({ name: offering.clientName, version: '1' });
  scenario.defer(() => client.close());
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  offering.listed = (await client.listTools()).tools;
  // A client passes the tools on to one of the providers.
  for (const tool of offering.listed) assert.equal(findFault(tool as SeenTool), undefined);
  if (!call) return;
  const result = await client.callTool({ name: call.name, arguments: call.input as Record<string, unknown> });
  const [first] = result.content;
  const images = result.content.flatMap((part) => (part.type === 'image' ? [part.data] : []));
  offering.noteReport(first.type === 'text' ? first.text : '', result.isError ?? false, images);
  scenario.of(Subjects).set('MCP result', result);
}
