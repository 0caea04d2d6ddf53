import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Scenario } from '../support/world.js';
import { findFault, type Provider, type ScriptedCall, type Seen } from './providers.js';

/** Speaks a provider's protocol on loopback. It makes one tool call a turn, then answers "Done". */
export async function startScriptedServer(scenario: Scenario, provider: Provider, calls: ScriptedCall[]) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as { stream?: boolean };
    const seen = provider.read(body);
    const fault = seen.tools.map((tool) => findFault(tool, provider)).find(Boolean);
    if (fault) return response.writeHead(400).end(JSON.stringify({ error: { message: fault } }));
    const turn = requests.push(seen);
    const answer = provider.answer(calls[turn - 1], turn, body.stream);
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
    response.end(body.stream ? `data: ${JSON.stringify(answer)}\n\ndata: [DONE]\n\n` : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scenario.defer(() => (server.closeAllConnections(), once(server.close(), 'close')));
  return { requests, model: provider.connect(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`) };
}
