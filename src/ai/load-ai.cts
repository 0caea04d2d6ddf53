// `toAiTools` returns at once, so it cannot await an import. A bundler follows this `require` too.
export = function loadAi(): unknown {
  return require('ai');
};
