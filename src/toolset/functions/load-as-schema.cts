// zod 3 cannot describe itself, and the AI SDK can do that for it. A host that serves only MCP need not have the SDK.
export = function loadAsSchema(): ((schema: unknown) => unknown) | undefined {
  try {
    return (require('ai') as { asSchema: (schema: unknown) => unknown }).asSchema;
  } catch {
    return undefined;
  }
};
