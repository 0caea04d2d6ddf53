import { existsSync } from 'node:fs';
import { foldersAbove, groupBy, seenFrom, within } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { BASE, type Command, SELF } from '../run/orders.js';
import { listLayer, locateCopy, locateLayer } from '../run/scratch-copy.js';
import { readJestReport } from './jest-report.js';
import { chooseRunner } from './node-choice.js';
import type { Choice } from './node-package.js';
import { noteRefusals } from './node-refusals.js';
import { readEvents } from './read-events.js';
import { addFailedExit, type Job, loadNodeFiles, type Request, type Step } from './runner.js';
import { readTestScript } from './test-script.js';

const PROGRAMS = { mocha: 'mocha/lib/cli/cli.js', jest: 'jest/bin/jest.js', vitest: 'vitest/vitest.mjs' };
/** Mocha's own command may start a second process, which would not have the report's descriptor. */
const MOCHA_MAIN = "import(require('url').pathToFileURL(process.argv.splice(2, 1)[0])).then(({ main }) => main());";
const PRELOAD = ['--import', `${BASE}/preload.mjs`];

export async function planNode(request: Request): Promise<Job> {
  const { project } = request;
  const { driver, files } = await loadNodeFiles();
  files['mocha-class.cjs'] = "module.exports = require('./mocha-reporter.cjs').report;";
  files['mocha-main.cjs'] = MOCHA_MAIN;
  const packages = listPackages(request);
  const locate = (name: string, file: string): string | undefined => {
    const folder = foldersAbove(file).find((each) => isInstalled(project, each, name));
    if (folder !== undefined) return locateCopy(project, within(folder, 'node_modules'));
    return packages.has(name) ? `${BASE}/node_modules` : undefined;
  };
  const choices: (Choice & { file: string })[] = [];
  for (const file of request.files)
    choices.push({ ...(await chooseRunner(project, file, (name) => locate(name, file) !== undefined)), file });

  const steps: Step[] = [];
  const cautions: string[] = [];
  for (const group of groupBy(choices, ({ runner, folder, command }) =>
    [runner, folder, ...command].join('\0'),
  ).values()) {
    const [{ runner, folder, manifest = '', command: script, file }] = group as [(typeof group)[number]];
    const paths = group.map((each) => seenFrom(folder, each.file));
    const orders = `orders-${steps.length}.json`;
    const { kept, dropped } = readTestScript(script, runner);
    if (dropped.length > 0) {
      cautions.push(`The tests ran without these parts of the test script in ${manifest}: ${dropped.join(', ')}`);
    }
    files[orders] = JSON.stringify({ files: paths, options: kept.flat() });
    const modules = runner === 'node --test' ? '' : locate(runner, file);
    const absolute = group.map((each) => locateCopy(project, each.file));
    const words =
      runner === 'node --test'
        ? [...PRELOAD, `${BASE}/node-test.cjs`, `${BASE}/${orders}`]
        : spellRunner(runner, `${modules ?? ''}/${PROGRAMS[runner]}`, script, kept.flat(), absolute);
    const hasEvents = runner === 'node --test' || runner === 'mocha';
    const command: Command = {
      cwd: locateCopy(project, folder),
      argv: modules === undefined ? [SELF, '--version'] : [SELF, ...words],
      env: { NODE_OPTIONS: `--require "${BASE}/watch-network.cjs"` },
      searchPaths: { NODE_PATH: [`${BASE}/node_modules`] },
      reportOn: hasEvents ? 'descriptor' : 'file',
    };
    const read: Step['read'] = (transcript) => {
      if (modules === undefined) return { results: [], obstacles: [describeMissing(runner)] };
      const results = hasEvents ? readEvents(transcript, folder).results : readJestReport(transcript, folder);
      addFailedExit(results, transcript, folder);
      noteRefusals(results, runner === 'mocha' ? 'test' : hasEvents ? 'file' : 'run', transcript.output);
      return { results };
    };
    steps.push({ runner, folder, command, read });
  }
  // Every resolver looks in the node_modules folders above a file, and the copy lies below this one.
  const links = [...packages].map(([name, target]): [string, string] => [`node_modules/${name}`, target]);
  const folders = ['node_modules', ...links.map(([path]) => path.replace(/\/[^/]*$/, ''))];
  return { driver, files, steps, links, folders, cautions };
}

/** One test at a time, in order, so that a verdict does not depend on the number of cores. */
function spellRunner(
  runner: keyof typeof PROGRAMS,
  program: string,
  script: string[],
  kept: string[],
  files: string[],
): string[] {
  const report = `${BASE}/report.json`;
  if (runner === 'mocha') {
    const options = [
      '--reporter',
      `${BASE}/mocha-class.cjs`,
      '--no-bail',
      '--no-parallel',
      '--no-watch',
      '--forbid-only',
      '--exit',
    ];
    return [...PRELOAD, `${BASE}/mocha-main.cjs`, program, ...kept, ...options, ...files];
  }
  if (runner === 'vitest') {
    const options = [
      '--reporter=default',
      '--reporter=json',
      `--outputFile.json=${report}`,
      '--coverage.enabled=false',
    ];
    return [program, 'run', ...kept, ...options, '--no-file-parallelism', '--bail=0', '--passWithNoTests', ...files];
  }
  const flags = script.join(' ').includes('--experimental-vm-modules') ? ['--experimental-vm-modules'] : [];
  const options = [
    '--ci',
    '--runInBand',
    '--no-watchman',
    '--coverage=false',
    '--bail=0',
    '--forceExit',
    '--passWithNoTests',
  ];
  return [...flags, program, ...kept, ...options, '--json', `--outputFile=${report}`, '--runTestsByPath', ...files];
}

/** A layer is a node_modules folder, or holds one. Of two packages with one name, the first layer's wins. */
function listPackages({ project, layers }: Request): Map<string, string> {
  const packages = new Map<string, string>();
  for (const layer of layers.toReversed()) {
    const top = listLayer(project, layer).includes('node_modules') ? 'node_modules' : '';
    for (const name of listLayer(project, layer, top).filter((each) => !each.startsWith('.'))) {
      const inner = name.startsWith('@') ? listLayer(project, layer, within(top, name)) : [''];
      for (const path of inner.map((each) => within(name, each)))
        packages.set(path, locateLayer(layer, within(top, path)));
    }
  }
  return packages;
}

/** Behind a link this only asks whether a name exists. Whether the tests may read it is the context's affair. */
function isInstalled(project: Project, folder: string, name: string): boolean {
  const modules = within(folder, 'node_modules');
  const isLink = project.find(modules)?.type === 'symlink';
  return isLink ? existsSync(`${project.tree.root}/${modules}/${name}`) : project.has(modules, name);
}

function describeMissing(runner: string): string {
  const cure = 'Run "npm install" first, or add a layer that has it.';
  return `No toolchain: the project uses ${runner}, which is in neither its node_modules nor a layer. ${cure}`;
}
