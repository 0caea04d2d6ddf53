import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import { execa } from 'execa';
import { createHostFolder } from '../support/host-program.js';
import { assertContains, assertSays } from '../support/matching.js';
import { PROJECT, type Scenario } from '../support/world.js';

// A page's blocks run in order, in one folder that has the package, its command and a copy of examples/.
//   js, sh         run, and must exit with 0
//   text output    is part of what the block before it printed, line by line
//   any file=NAME  is saved under that name
//   ts, text, sh setup   are signatures, sketches, and commands that install or test the project
Then('every example in {string} runs', { timeout: 300_000 }, async function (this: Scenario, page) {
  // CI also runs a page in a project that has installed the packed library.
  const cwd = process.env.TEST_INSTALLED_IN ?? prepare(this);
  // On Node 22, npx would leave a cache in the temporary folder.
  const env = { PATH: `${join(cwd, 'bin')}:${process.env.PATH}`, NODE_DISABLE_COMPILE_CACHE: '1' };
  const blocks = [...fs.readFileSync(join(PROJECT, page), 'utf8').matchAll(/^```(.*)\n([^]*?)^```$/gm)];
  let [count, printed] = [0, ''];
  for (const [, info, code] of blocks) {
    const name = /file=(\S+)/.exec(info)?.[1] ?? (info === 'js' ? `example-${count}.mjs` : undefined);
    if (name) fs.mkdirSync(dirname(join(cwd, name)), { recursive: true });
    if (name) fs.writeFileSync(join(cwd, name), code);
    if (info === 'js' || info === 'sh') {
      const [file, ...args] = name ? [process.execPath, name] : ['bash', '-euo', 'pipefail', '-c', code];
      const { all, exitCode } = await execa(file, args, { cwd, env, all: true, reject: false, stdin: 'ignore' });
      assert.equal(exitCode, 0, `${code}\n${all}`);
      [count, printed] = [count + 1, all];
    } else if (info === 'text output') {
      for (const part of code.split(/\n|…/)) assertContains(printed, part.trim());
    } else assert.ok(name || ['ts', 'text', 'sh setup'].includes(info), `A "${info}" block is neither run nor saved.`);
  }
  assert.ok(count > 0, 'The page has no example.');
});

Then('the example {string} prints {string}', async function (this: Scenario, command, text) {
  const [file, ...args] = command.split(' ');
  const { stdout } = await execa(process.execPath, [join(PROJECT, 'examples', file), ...args], { cwd: prepare(this) });
  assertSays(stdout, text);
});

Then('each page with an example has a scenario, and each link between pages leads somewhere', function () {
  const features = (fs.readdirSync(join(PROJECT, 'features'), { recursive: true }) as string[]).filter((name) =>
    name.endsWith('.feature'),
  );
  const specified = features.map((name) => fs.readFileSync(join(PROJECT, 'features', name), 'utf8')).join('\n');
  for (const page of [
    'README.md',
    ...fs
      .readdirSync(join(PROJECT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ]) {
    const text = fs.readFileSync(join(PROJECT, page), 'utf8');
    if (/^```(js|sh)$/m.test(text)) assert.ok(specified.includes(`every example in "${page}" runs`), page);
    for (const [, link] of text.replace(/^```[^]*?^```$/gm, '').matchAll(/\]\((?!\w+:|#)([^)#]+)/g)) {
      assert.ok(fs.existsSync(join(PROJECT, dirname(page), link)), `${page} links to ${link}`);
    }
  }
});

function prepare(scenario: Scenario) {
  const folder = createHostFolder(scenario);
  fs.cpSync(join(PROJECT, 'examples'), join(folder, 'examples'), { recursive: true });
  const { bin = {} } = JSON.parse(fs.readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  for (const place of ['bin', 'node_modules/.bin']) {
    fs.mkdirSync(join(folder, place), { recursive: true });
    for (const [name, file] of Object.entries<string>(bin)) {
      fs.writeFileSync(
        join(folder, place, name),
        `#!/bin/sh\nexec "${process.execPath}" "${join(PROJECT, file)}" "$@"\n`,
        { mode: 0o755 },
      );
    }
  }
  return folder;
}
