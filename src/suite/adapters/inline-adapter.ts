import { type ContextOptions, InlineToolError, type InlineToolExecutor, type ToolError } from '../../index.js';
import { checkReach } from '../../workspace/grants/reach.js';
import type { Evidence, HostAdapter, Task } from './host-adapter.js';
import { collectOutput } from './output.js';

/** These say nothing of the skill. A tool that runs out of time or memory has failed. */
const NOT_THE_TOOLS: readonly ToolError['code'][] = ['unavailable', 'internal', 'cancelled', 'conflict'];

/** Runs each case's `tool` in the sandbox, under the executor's limits. The options are granted to each attempt's context. */
export function inlineAdapter(
  executor: InlineToolExecutor,
  options?: Pick<ContextOptions, 'network' | 'secrets' | 'dependencies' | 'install'>,
): HostAdapter {
  if (typeof (executor as Partial<InlineToolExecutor> | undefined)?.execute !== 'function') {
    throw new InlineToolError('invalid-option', 'inlineAdapter needs an executor: pass new InlineToolExecutor().');
  }
  checkReach(options, 'inlineAdapter');
  const grants = { ...options };
  const settings = describeGrants(grants);
  return {
    grants,
    describe: () => Promise.resolve({ name: 'inline', mode: 'enforced', network: Boolean(grants.network), settings }),
    run: (task) => runTool(executor, task),
  };
}

/** What can decide a verdict, for the model's pin: no secret's value, and nothing where nothing is granted. */
function describeGrants({
  network,
  secrets = {},
  dependencies = {},
  install,
}: NonNullable<HostAdapter['grants']>): unknown {
  const facts = {
    ...(typeof network === 'object' && { allow: network.allow, deny: network.deny ?? [] }),
    ...Object.fromEntries(Object.entries(secrets).map(([name, { hosts }]) => [`$${name}`, hosts])),
    ...dependencies,
    ...(install?.allow && { install: install.allow }),
  };
  return Object.keys(facts).length > 0 ? facts : undefined;
}

async function runTool(executor: InlineToolExecutor, task: Task): Promise<Evidence> {
  const { skill, input, args, stdin, signal } = task;
  if (task.tool === undefined) {
    throw new Error('The inline adapter runs tools, and this case has only a prompt. Run it with an agent.');
  }
  const tool = skill.tools.find(({ name }) => name === task.tool);
  if (!tool) throw new Error(`The skill has no tool named ${JSON.stringify(task.tool)}.`);

  const output = collectOutput();
  const result = await executor.execute(tool, task.workspace.context, {
    ...{ input, args, stdin, signal },
    readPaths: [skill.root],
    onOutput: output.add,
    // The assertions look at what the tool did, also where it then failed.
    commit: 'always',
  });
  const { error, exitCode, changes, sandbox } = result;
  if (error && NOT_THE_TOOLS.includes(error.code)) throw new Error(describeError(error));
  const { stderr, ...printed } = output.read();
  return {
    ...printed,
    // A traceback names the cell's own folder, which some backends make anew for each call.
    stderr: stderr.replace(/(?<=[\s"(]|^)(?:file:\/\/)?\/[^\s"(]{0,1000}?\/job\/(?=tool\.)/g, ''),
    exitCode,
    trace: [task.tool],
    ...(result.success ? { value: result.value } : { error: describeError(result.error) }),
    ...(!sandbox.unenforced.includes('files') && { writes: changes }),
  };
}

function describeError({ code, message, hint }: ToolError): string {
  return `${code}: ${message}${hint ? `\nhint: ${hint}` : ''}`;
}
