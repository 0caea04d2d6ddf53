import { onAbort } from '../base/abort.js';
import { explainMissingPeer } from '../base/missing-peer.js';
import type { Skill } from '../skills/index.js';
import type { Toolset } from '../toolset/options.js';
import { RUN_CODE } from '../toolset/run-code.js';
import { READ_SKILL } from '../toolset/skills/read-skill.js';
import { nameSkillTools } from '../toolset/skills/shelf.js';
import { offerTools } from '../toolset/toolset.js';
import { listGuides, registerGuides, writeInstructions } from './instructions.js';
import { registerOffers } from './register-tools.js';

export interface Service extends Omit<Toolset, 'tools'> {
  skills: Skill[];
  version: string;
  signal: AbortSignal;
  onReady: (toolCount: number) => void;
  onError: (error: Error) => void;
}

/** Serves skills on this process's stdio until the client hangs up or the signal aborts. Running calls end with it. */
export async function serveSkills({
  skills: given,
  version,
  signal,
  onReady,
  onError,
  ...set
}: Service): Promise<void> {
  const [{ McpServer }, { serveStdio, StdioServerTransport }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('@modelcontextprotocol/server/stdio'),
  ]).catch((error: unknown) => {
    throw explainMissingPeer(error, 'inline-tool mcp', '@modelcontextprotocol/server@2');
  });
  const skills = nameSkillTools(given, [READ_SKILL, ...(set.runCode ? [RUN_CODE] : [])]);
  // Clients choose among many tools by their own means, and grant them by name.
  const offers = offerTools({ ...set, skills }, 'inline-tool mcp', Infinity);
  const guides = await listGuides(skills);
  const createServer = (): InstanceType<typeof McpServer> => {
    const server = new McpServer(
      { name: 'inline-tool', version },
      { capabilities: { tools: {} }, instructions: writeInstructions(guides) },
    );
    registerOffers(server, offers);
    registerGuides(server, guides);
    return server;
  };

  const transport = new StdioServerTransport();
  const connection = serveStdio(createServer, { transport, onerror: onError });
  onReady(offers.length);
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => (onclose?.(), resolve());
    onAbort(signal, resolve);
  });
  await connection.close();
}
