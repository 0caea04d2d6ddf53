import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import { execa } from 'execa';
import { createHostFolder, startHost } from '../support/host-program.js';
import { PROJECT, type Scenario } from '../support/world.js';
import { rigOf } from './rig.js';

Then(
  'a host that runs {int} turns at once, each with a day to spare, prints nothing else and exits',
  async function (this: Scenario, count) {
    const { server } = await rigOf(this);
    const program = `
      import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
      import { runTurn } from 'inline-tool-executor/harness';
      const options = {
        model: createOpenAICompatible({ name: 'scripted', baseURL: 'http://127.0.0.1:${server.port}/openai' })('scripted-1'),
        executor: new InlineToolExecutor({ isolation }),
        context: await SkillContext.open({ sandboxDir }),
        tools: [],
        message: 'Go.',
        budget: { timeoutMs: 86_400_000 },
        hooks: { judge() {} },
        signal: new AbortController().signal,
      };
      const turns = await Promise.all(Array.from({ length: ${count} }, () => runTurn(options)));
      console.log(turns.filter(({ text }) => text === 'Done.').length);`;
    const { stdout, stderr, exitCode } = await startHost(this, program, { env: { NODE_NO_WARNINGS: '0' } });
    assert.deepEqual({ stdout, stderr, exitCode }, { stdout: String(count), stderr: '', exitCode: 0 });
  },
);

Then(
  'a host that lacks the AI SDK can open an artifact store, and is told by runTurn to {string}',
  async function (this: Scenario, cure) {
    // A copy, since through its link the package would find the checkout's own modules.
    const modules = join(createHostFolder(this), 'node_modules');
    for (const name of ['ai', 'inline-tool-executor']) fs.unlinkSync(join(modules, name));
    for (const name of ['dist', 'package.json']) {
      fs.cpSync(join(PROJECT, name), join(modules, 'inline-tool-executor', name), { recursive: true });
    }
    const program = `
      import { ArtifactStore, runTurn } from 'inline-tool-executor/harness';
      await ArtifactStore.open({ dir: 'artifacts' });
      await runTurn({}).catch((error) => console.log(error.code, error.message));`;
    const { stdout, stderr, exitCode } = await startHost(this, program);
    assert.equal(exitCode, 0, stderr);
    assert.ok(stdout.startsWith('unavailable') && stdout.includes(cure), stdout);
  },
);

Then(
  'the turn example, given a model behind the Anthropic package, prints {string} and {string}:',
  async function (this: Scenario, first, second, script) {
    const { server } = await rigOf(this);
    server.replies = this.parse(script);
    const cwd = createHostFolder(this);
    fs.writeFileSync(
      join(cwd, 'model.mjs'),
      `import { createAnthropic } from '@ai-sdk/anthropic';
      export default createAnthropic({ baseURL: 'http://127.0.0.1:${server.port}/anthropic', apiKey: 'none' })('claude-sonnet-4-5');`,
    );
    const { stdout } = await execa(process.execPath, [join(PROJECT, 'examples/turn.js'), 'model.mjs'], { cwd });
    assert.ok(stdout.includes(first) && stdout.includes(second), stdout);
  },
);
