// `toAiTools` returns at once, so it cannot await an import. A bundler follows these too.
export = function loadAi(): { sdk: unknown; version: string } {
  return { sdk: require('ai'), version: (require('ai/package.json') as { version: string }).version };
};
