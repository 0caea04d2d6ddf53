/** Said once, in place of a type in each stub. */
export const MCP_RESULT = 'McpResult is {content: [{type, text?}], structuredContent?}.';

/** Whether the AI SDK made a tool from an MCP server's. It then returns that protocol's whole result. */
export function isOfMcp(tool: object): boolean {
  return '_meta' in tool && 'toModelOutput' in tool;
}

/** The SDK returns a failure too, and code would take it for a success. */
export function throwIfFailed(result: unknown): unknown {
  const { isError, content } = Object(result) as { isError?: unknown; content?: unknown };
  if (isError !== true || !Array.isArray(content)) return result;
  const texts = (content as { text?: string }[]).flatMap(({ text }) => text ?? []);
  throw new Error(texts.join('\n') || 'The MCP tool failed.');
}
