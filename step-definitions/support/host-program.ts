import fs from 'node:fs';
import { join } from 'node:path';
import { execa, type Options } from 'execa';
import { SkillContext } from 'inline-tool-executor';
import { BACKEND, PROJECT, type Scenario } from './world.js';

export interface Launch extends Pick<Options, 'cwd' | 'env' | 'timeout'> {
  /** A command that runs the host as its last arguments. */
  within?: string[];
}

/** A folder in which a program finds this package, and those that it is tested with, by name. */
export function createHostFolder(scenario: Scenario) {
  const folder = join(scenario.folder, 'host');
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(join(folder, 'node_modules'), { recursive: true });
  fs.symlinkSync(PROJECT, join(folder, 'node_modules/inline-tool-executor'));
  for (const name of fs.readdirSync(join(PROJECT, 'node_modules')).filter((each) => !each.startsWith('.'))) {
    fs.symlinkSync(join(PROJECT, 'node_modules', name), join(folder, 'node_modules', name));
  }
  // A host that was killed, or never closed its executor, leaves its stages to the next open.
  scenario.defer(async () => (await SkillContext.open()).close());
  return folder;
}

/** For `within`: a mount that only the host sees, and that needs no root. */
export function withTmpfs(folder: string, bytes: number) {
  fs.mkdirSync(folder, { recursive: true });
  return ['bwrap', '--die-with-parent', '--dev-bind', '/', '/', '--size', String(bytes), '--tmpfs', folder];
}

/** Starts a Node program that has `InlineToolExecutor`, `SkillContext`, `fs`, `isolation` and `sandboxDir` at hand. */
export function startHost(scenario: Scenario, code: string, { within = [], ...options }: Launch = {}) {
  const folder = createHostFolder(scenario);
  const file = join(folder, `host-${fs.readdirSync(folder).length}.mjs`);
  const head = [
    "import fs from 'node:fs';",
    "import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';",
    `const [isolation, sandboxDir] = ${JSON.stringify([BACKEND, scenario.sandboxDir])};`,
  ];
  fs.writeFileSync(file, [...head, code].join('\n'));
  const [program, ...args] = [...within, process.execPath, file];
  const child = execa(program, args, {
    cwd: folder,
    reject: false,
    timeout: 100_000,
    killSignal: 'SIGKILL',
    ...options,
  });
  scenario.defer(() => (child.kill('SIGKILL'), child));
  return child;
}
