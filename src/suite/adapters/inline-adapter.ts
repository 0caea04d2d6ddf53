import { z } from 'zod';
import { parseOptions } from '../../base/parse-options.js';
import { InlineToolError, type InlineToolExecutor, type ToolError } from '../../index.js';
import type { Evidence, HostAdapter, Task } from './host-adapter.js';
import { collectOutput } from './output.js';

/** These say nothing of the skill. A tool that runs out of time or memory has failed. */
const NOT_THE_TOOLS: readonly ToolError['code'][] = ['unavailable', 'internal', 'cancelled', 'conflict'];

/** Runs each case's `tool` in the sandbox, under the executor's limits. Tools have no network unless it is granted. */
export function inlineAdapter(executor: InlineToolExecutor, options?: { network?: boolean }): HostAdapter {
  if (typeof (executor as Partial<InlineToolExecutor> | undefined)?.execute !== 'function') {
    throw new InlineToolError('invalid-option', 'inlineAdapter needs an executor: pass new InlineToolExecutor().');
  }
  const { network } = parseOptions(z.strictObject({ network: z.boolean().default(false) }), options, 'inlineAdapter');
  return {
    describe: () => Promise.resolve({ name: 'inline', mode: 'enforced', network }),
    run: (task) => runTool(executor, task),
  };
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
