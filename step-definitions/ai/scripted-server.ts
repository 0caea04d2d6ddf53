import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Scenario } from '../support/world.js';

export interface ScriptedCall {
  name: string;
  input: unknown;
}

/** What the steps read of a request. Anthropic's protocol has blocks for content, and OpenAI's has text. */
interface ModelRequest {
  stream?: boolean;
  tools: { function: { name: string; parameters: unknown } }[];
  messages: { content: string | { content: string; is_error?: boolean }[] }[];
}

/** Speaks OpenAI's and Anthropic's protocols on loopback. It makes one tool call a turn, then answers "Done". */
export async function startScriptedServer(scenario: Scenario, calls: ScriptedCall[]) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as ModelRequest;
    const turn = requests.push(body);
    const call = calls[turn - 1];
    const answer = request.url!.endsWith('/messages')
      ? answerAsAnthropic(call, turn)
      : answerAsOpenAi(call, turn, body.stream);
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
    response.end(body.stream ? `data: ${JSON.stringify(answer)}\n\ndata: [DONE]\n\n` : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scenario.defer(() => (server.closeAllConnections(), once(server.close(), 'close')));
  return { requests, baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
}

function answerAsOpenAi(call: ScriptedCall | undefined, turn: number, isStream = false) {
  const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const message = call
    ? { role: 'assistant', tool_calls: [{ index: 0, id: `call_${turn}`, type: 'function', function: invocation }] }
    : { role: 'assistant', content: 'Done' };
  return {
    choices: [{ index: 0, [isStream ? 'delta' : 'message']: message, finish_reason: call ? 'tool_calls' : 'stop' }],
  };
}

function answerAsAnthropic(call: ScriptedCall | undefined, turn: number) {
  return {
    type: 'message',
    content: [call ? { type: 'tool_use', id: `toolu_${turn}`, ...call } : { type: 'text', text: 'Done' }],
    stop_reason: call ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}
