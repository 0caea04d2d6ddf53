import fs from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { withPublicErrors } from '../../base/errors.js';
import { parseOptions } from '../../base/parse-options.js';
import { hashFile } from '../../files/file-bytes.js';
import { readSkillFolder } from '../files/skill-folder.js';
import { openWorkspace } from '../files/workspace.js';
import type { Evidence, HostAdapter, Task } from './host-adapter.js';
import { findMissingScript } from './missing-script.js';
import { runCommand } from './run-command.js';

export interface CommandOptions {
  /**
   * A program and its arguments, which no shell reads. `{prompt}`, `{skill}`, `{model}` and `{systemPrompt}` are filled
   * in. Without `{prompt}`, the prompt goes to stdin.
   */
  command: string[];
  /** The model's name, for its pin. Also `$AGENT_MODEL`. */
  model?: string;
  /** The text itself, for its pin. Also `$AGENT_SYSTEM_PROMPT`. */
  systemPrompt?: string;
}

const PLACEHOLDER = /\{(prompt|skill|model|systemPrompt)\}/g;

/** Runs an agent's command line in the workspace, with this user's rights and variables. It only observes. */
export function commandAdapter(options: CommandOptions): HostAdapter {
  const { command, model, systemPrompt } = parseOptions(optionsSchema, options, 'commandAdapter');
  const files = command.map(findOwnFile);
  const words = command.map((word, index) => files[index] ?? word);
  const pinWord = async (word: string, index: number): Promise<unknown> =>
    files[index] ? { sha256: await hashFile(fs.realpathSync(files[index])) } : word;
  return {
    describe: () =>
      withPublicErrors(async () => {
        const settings = await Promise.all(command.map(pinWord));
        return { name: 'command', mode: 'observed', model, systemPrompt, settings };
      }),
    run: (task) => runAgent({ command: words, model, systemPrompt }, task),
  };
}

const text = z.string().refine((word) => !word.includes('\0'), 'must not hold a NUL character');

const optionsSchema = z
  .strictObject({
    command: z.array(text, 'must be a list of words, such as ["agent", "{prompt}"]').min(1, 'must name a program'),
    model: text.optional(),
    systemPrompt: text.optional(),
  })
  .check(({ value, issues }) => {
    const refuse = (message: string): number =>
      issues.push({ code: 'custom', path: ['command'], message, input: value });
    const [program] = value.command;
    // On a worker, the prompt and the skill come from the job, which must not choose what is started.
    if (program === '' || program?.match(PLACEHOLDER)) refuse('must start with a program, not with a placeholder');
    for (const name of ['model', 'systemPrompt'] as const) {
      const isUsed = value.command.some((word) => word.includes(`{${name}}`));
      if (isUsed && value[name] === undefined) refuse(`uses {${name}}, so give ${name} too`);
    }
  });

/** `./agent.js` means the file beside the user, though the command runs in the workspace. */
function findOwnFile(word: string, index: number): string | undefined {
  const isRelative = /^\.\.?\//.test(word) || (index === 0 && word.indexOf('/') > 0);
  try {
    return isRelative && fs.statSync(word).isFile() ? resolve(word) : undefined;
  } catch {
    return undefined;
  }
}

async function runAgent({ command, model, systemPrompt }: CommandOptions, task: Task): Promise<Evidence> {
  const { prompt, workspace, signal } = task;
  if (prompt === undefined) throw new Error('An agent needs a prompt, and this case has only a tool. Add a prompt.');
  // Nothing stops an agent from editing the skill, which would change it for every later attempt.
  const copy = await openWorkspace(await readSkillFolder(task.skill));
  try {
    const fills: Record<string, string | undefined> = { prompt, skill: copy.dir, model, systemPrompt };
    const evidence = await runCommand({
      argv: command.map((word) => word.replace(PLACEHOLDER, (_, name: string) => fills[name] ?? '')),
      stdin: command.some((word) => word.includes('{prompt}')) ? '' : prompt,
      env: { SKILL_DIR: copy.dir, AGENT_MODEL: model, AGENT_SYSTEM_PROMPT: systemPrompt },
      dir: workspace.dir,
      signal,
    });
    const problem = findMissingScript(command, workspace.dir, evidence);
    if (problem) throw new Error(problem);
    return evidence;
  } finally {
    await copy.close();
  }
}
