// Loaded through NODE_OPTIONS by each Node of a cell that has packages. A file looks among those first, with `require`
// and with `import`. One that lies in a `node_modules` looks there last.
import Module, { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';

const folder = process.env.INLINE_TOOL_NODE_PACKAGES;
if (folder) {
  const loader = Module as unknown as { _nodeModulePaths: (from: string) => string[] };
  const listOwn = loader._nodeModulePaths;
  loader._nodeModulePaths = (from) =>
    from.includes('/node_modules/')
      ? [...listOwn(from), `${folder}/node_modules`]
      : [`${folder}/node_modules`, ...listOwn(from)];
  // The hooks' own thread loads this file too.
  if (isMainThread) register(pathToFileURL(`${__dirname}/package-hooks.mjs`), { data: folder });
}
