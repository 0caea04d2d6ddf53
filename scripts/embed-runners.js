// Writes the files that run inside a cell into src/generated as strings, since a bundled host cannot find files.
import fs from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const RUNNERS_GLOBALS =
  'process, console, Buffer, Date, Error, JSON, Map, Object, Promise, Reflect, Set, Uint8Array, URL, performance';

fs.rmSync('src/generated', { recursive: true, force: true });
fs.mkdirSync('src/generated');
embed('cell-parent', readPython('src/sandbox/parent/python', 'parent'));
embed('workspace-helper', readPython('src/workspace/helper', 'helper'));
embed('python-runner', readPython('src/languages/python/runner', 'python'));
embed('javascript-runner', {
  'javascript/main.cjs': bundle('main', { format: 'cjs' }),
  // A call's own `const process = …` must not hide the runner's.
  'javascript/session.cjs': bundle('session', {
    format: 'cjs',
    banner: { js: `const { ${RUNNERS_GLOBALS} } = globalThis;` },
  }),
  'javascript/interrupter.cjs': bundle('interrupter', { format: 'cjs' }),
  'javascript/rehearsal.ts': 'import fs from "node:fs"; console.log(fs.constants); return { a: [1 as number] };',
  'javascript/hooks.mjs': bundle('hooks', { format: 'esm' }),
  'javascript/transform.cjs': bundle('transform', { format: 'cjs', minify: true }),
});
embed('node-child', { 'javascript/child.cjs': bundle('child', { format: 'cjs' }) });
embed('node-proxy', { 'javascript/proxy.cjs': bundle('proxy', { format: 'cjs' }) });
embed('node-packages', {
  'javascript/packages.cjs': bundle('packages', { format: 'cjs' }),
  'javascript/package-hooks.mjs': bundle('package-hooks', { format: 'esm' }),
});
embed('pip-driver', readPython('src/packages/cell', ''));
embed('npm-driver', {
  'install.cjs': bundle('install', { entryPoints: ['src/packages/cell/install.ts'], format: 'cjs' }),
});
embed('watchdog-thread', {
  'thread.cjs': bundle('thread', { entryPoints: ['src/cell/watchdog/thread.ts'], format: 'cjs' }),
});
embed('gate-python', readPython('src/gate/cell/python', ''));
embed(
  'gate-node',
  Object.fromEntries(
    'driver.mjs preload.mjs hooks.mjs sucrase.cjs node-test.cjs go-test.cjs mocha-reporter.cjs watch-network.cjs'
      .split(' ')
      .map((file) => {
        const entryPoints = [`src/gate/cell/node/${file.replace(/\..*/, '.ts')}`];
        const format = file.endsWith('.mjs') ? 'esm' : 'cjs';
        return [file, bundle(file, { entryPoints, format, minify: file === 'sucrase.cjs' })];
      }),
  ),
);

function embed(name, files) {
  const constant = name.toUpperCase().replace('-', '_');
  fs.writeFileSync(
    `src/generated/${name}.ts`,
    `export const ${constant}: Record<string, string> = ${JSON.stringify(files, null, 2)};\n`,
  );
}

function readPython(folder, prefix) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.py'));
  return Object.fromEntries(
    names.sort().map((name) => [join(prefix, name), fs.readFileSync(join(folder, name), 'utf8')]),
  );
}

function bundle(name, options) {
  const entryPoints = [`src/languages/javascript/runner/${name}.ts`];
  const { outputFiles, metafile } = buildSync({
    entryPoints,
    bundle: true,
    platform: 'node',
    target: 'node20',
    write: false,
    metafile: true,
    ...options,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  return outputFiles[0].text + [...packages].map(quoteLicence).join('');
}

function quoteLicence(folder) {
  const file = fs.readdirSync(folder).find((name) => /^licen[sc]e/i.test(name));
  return `/*! ${folder.replace(/^.*node_modules\//, '')}\n${fs.readFileSync(join(folder, file), 'utf8').replaceAll('*/', '* /')}*/\n`;
}
