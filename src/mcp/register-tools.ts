import type {
  CallToolResult,
  McpServer,
  ServerContext,
  StandardSchemaWithJSON,
  ToolAnnotations,
} from '@modelcontextprotocol/server';
import { InlineToolError } from '../index.js';
import type { Grants } from '../toolset/grants.js';
import type { Answer, Offer } from '../toolset/offer.js';
import type { Toolset } from '../toolset/options.js';
import type { JsonSchema } from '../toolset/schema-parts.js';
import { offerTools } from '../toolset/toolset.js';

/**
 * Adds tools to a server of `@modelcontextprotocol/server`. Each answers with structured content, the same as text,
 * and the images that it displayed or wrote. A client's cancellation ends the tool's processes.
 */
export function registerTools(server: McpServer, set: Toolset): void {
  const { registerTool, tool } = (server as { registerTool?: unknown; tool?: unknown } | undefined) ?? {};
  // Only the first version has `tool`. Its `registerTool` would take our schemas for zod's, and fail at the first call.
  const problem =
    typeof registerTool !== 'function'
      ? 'takes an McpServer first'
      : typeof tool === 'function' && 'cannot use a server of @modelcontextprotocol/sdk 1.x';
  if (problem) {
    const cure = 'Import McpServer from "@modelcontextprotocol/server": npm install @modelcontextprotocol/server@2';
    throw new InlineToolError('invalid-option', `registerTools ${problem}. ${cure}`);
  }
  registerOffers(server, offerTools(set, 'registerTools'));
}

/** @internal */
export function registerOffers(server: McpServer, offers: Offer[]): void {
  for (const offer of offers) {
    const { name, description, inputSchema, grants, isOfSession } = offer;
    // An output schema obliges every answer to have structured content, which one with images may have to do without.
    const outputSchema = isOfSession || grants.writes ? undefined : announce(REPORT_SCHEMA);
    const config = { description, inputSchema: announce(inputSchema), outputSchema, annotations: annotate(grants) };
    server.registerTool(name, config, async (given, { mcpReq }) => {
      const answer = await offer.call(given, { signal: mcpReq.signal, showsFiles: true });
      // Claude Code shows a model structured content in place of all the rest, and so may others. But outside a session
      // programs count on it.
      return toResult(
        answer,
        answer.images.length > 0 && (isOfSession === true || nameClient(server, mcpReq) === 'claude-code'),
      );
    });
  }
}

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];

const REPORT_SCHEMA = {
  type: 'object',
  properties: {
    success: flag,
    error: { type: 'object', properties: { code: text, message: text, hint: text, traceback: text } },
    value: { description: 'What the tool returned.' },
    valuePreview: { ...text, description: 'In place of a value that is too large.' },
    stdout: text,
    stderr: text,
    changes: { type: 'array', items: { type: 'object', properties: { path: text, kind: text } } },
    changesLeftOut: { type: 'integer' },
    committed: { ...flag, description: 'Whether the changes were kept.' },
    notices: { type: 'array', items: text },
    truncated: flag,
  },
  required: ['success'],
};

function toResult({ report, images }: Answer, isBare: boolean): CallToolResult {
  const shown = images.flatMap(({ path, mediaType, data }): CallToolResult['content'] => [
    ...(path === undefined ? [] : [{ type: 'text' as const, text: `Image ${JSON.stringify(path)}:` }]),
    { type: 'image', mimeType: mediaType, data },
  ]);
  return {
    content: [{ type: 'text', text: JSON.stringify(report) }, ...shown],
    ...(!isBare && { structuredContent: { ...report } }),
    isError: !report.success,
  };
}

function nameClient({ server }: McpServer, { envelope }: ServerContext['mcpReq']): string | undefined {
  const told = (envelope as Record<string, { name?: string }> | undefined)?.['io.modelcontextprotocol/clientInfo'];
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Before the protocol of 2026, a request has no envelope.
  return (told ?? server.getClientVersion())?.name;
}

/** Clients run a read-only tool without asking. One that has the network can change things at the other end. */
function annotate({ writes, network }: Grants): ToolAnnotations {
  const isReadOnly = !writes && !network;
  return { readOnlyHint: isReadOnly, destructiveHint: !isReadOnly, openWorldHint: network };
}

/** Shows a schema and checks nothing: the executor does, within a time limit that the server's own check lacks. */
function announce(schema: JsonSchema): StandardSchemaWithJSON {
  const show = (): JsonSchema => structuredClone(schema);
  return {
    '~standard': {
      version: 1,
      vendor: 'inline-tool-executor',
      validate: (value) => ({ value }),
      jsonSchema: { input: show, output: show },
    },
  };
}
