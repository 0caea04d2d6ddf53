import type { CallToolResult, McpServer, StandardSchemaWithJSON, ToolAnnotations } from '@modelcontextprotocol/server';
import { InlineToolError } from '../index.js';
import type { Grants } from '../toolset/grants.js';
import type { JsonSchema } from '../toolset/tool-input.js';
import { offerTools, type Toolset } from '../toolset/toolset.js';
import { attachImages } from './images.js';

/**
 * Adds tools to a server of `@modelcontextprotocol/server`. Each answers with structured content, the same as text,
 * and the images that it wrote. A client's cancellation ends the tool's processes.
 */
export function registerTools(server: McpServer, set: Toolset): void {
  if (typeof (server as { registerTool?: unknown } | undefined)?.registerTool !== 'function') {
    const cure = 'npm install @modelcontextprotocol/server@2';
    throw new InlineToolError('invalid-option', `registerTools takes an McpServer first. To get one: ${cure}`);
  }
  for (const offer of offerTools(set, 'registerTools')) {
    const config = {
      description: offer.description,
      inputSchema: announce(offer.inputSchema),
      outputSchema: announce(REPORT_SCHEMA),
      annotations: annotate(offer.grants),
    };
    server.registerTool(offer.name, config, async (given, { mcpReq }): Promise<CallToolResult> => {
      const { report, kept } = await offer.call(given, mcpReq.signal);
      return {
        content: [{ type: 'text', text: JSON.stringify(report) }, ...(await attachImages(set.context, kept))],
        structuredContent: { ...report },
        isError: !report.success,
      };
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
