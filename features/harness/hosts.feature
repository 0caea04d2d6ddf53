Feature: The harness inside someone else's program
  The harness is a guest in its host's process. These scenarios run real programs that use it, as the manual and the
  example do, and see that it leaves no mark on them.

  Rule: The manual and the example work as written

    @slow
    Scenario: The manual's examples run
      Then every example in "docs/harness.md" runs

    @slow
    Scenario: The example takes any provider, and keeps the model from editing the tests
      Given the package is installed with its optional peers
      And asked to answer, the model calls "write_file" with { path: median.test.mjs, text: "" }
      And asked to answer, the model calls "write_file" with { path: median.mjs, text: "export const median = (n) => (n.length % 2 ? 2 : 2.5);" }
      And the file "{installation}/model.mjs":
        """
        import { createAnthropic } from '@ai-sdk/anthropic';

        export default createAnthropic({ baseURL: 'http://127.0.0.1:{modelPort}/anthropic', apiKey: 'none' })('claude-sonnet-4-5');
        """
      When the shell runs `cd {installation} && node $EXAMPLES/turn.js model.mjs`
      Then the shell's status is 0
      And the shell's stdout holds `write_file: failure denied`
      And the shell's stdout holds `passed after 1 test runs`

  Rule: The harness asks nothing of its host but the AI SDK

    @slow
    Scenario: Turns that share a signal raise no warning, and leave nothing that keeps the host alive
      Given the package is installed with its optional peers
      And the model's provider speaks the openai format
      And the file "{installation}/host.mjs":
        """
        import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
        import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
        import { runTurn } from 'inline-tool-executor/harness';

        const options = {
          model: createOpenAICompatible({ name: 'scripted', baseURL: 'http://127.0.0.1:{modelPort}/openai' })('scripted-1'),
          executor: new InlineToolExecutor(),
          context: await SkillContext.open({ sandboxDir: '.' }),
          tools: [],
          message: 'Go.',
          budget: { timeoutMs: 86_400_000 },
          hooks: { judge() {} },
          signal: new AbortController().signal,
        };
        const turns = await Promise.all(Array.from({ length: 30 }, () => runTurn(options)));
        console.log(turns.filter(({ text }) => text === 'Done.').length);
        """
      When the shell runs `node {installation}/host.mjs`
      Then the shell's status is 0
      And the shell's stdout is `30\n`
      And the shell's stderr is ``

    Scenario: Without the AI SDK, the error names the install command
      Given the package is installed without its optional peers
      And the file "{installation}/host.mjs":
        """
        import { ArtifactStore, runTurn } from 'inline-tool-executor/harness';

        await ArtifactStore.open({ dir: 'artifacts' });
        await runTurn({}).catch((error) => console.log(error.code, error.message));
        """
      When the shell runs `node {installation}/host.mjs`
      Then the shell's status is 0
      And the shell's stdout holds `unavailable …npm install ai@6`
