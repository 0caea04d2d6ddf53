import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execa } from 'execa';
import { SkillContext } from 'inline-tool-executor';
import { loadSuite, type Run, runSuite } from 'inline-tool-executor/suite';
import { stringify } from 'yaml';
import { PROJECT, type Scenario } from '../support/world.js';

/** What the suite runner's steps have made so far. The scenario's sandbox is the project's folder. */
interface State {
  run: Run;
  runs: Run[];
  progress: any[];
  command: any;
  [name: string]: any;
}

const states = new WeakMap<Scenario, State>();

export function stateOf(scenario: Scenario) {
  if (!states.has(scenario)) states.set(scenario, { runs: [], progress: [] } as any);
  return states.get(scenario)!;
}

/** A tool is its Python code, or all of its fields. */
export function writeSkill(scenario: Scenario, tools: Record<string, string | object>) {
  const inline_tools = Object.entries(tools).map(([name, tool]) => ({
    name,
    ...(typeof tool === 'string' ? { code: tool } : tool),
  }));
  scenario.write('text-tools/skill.yaml', stringify({ name: 'text-tools', description: 'For tests', inline_tools }));
}

export function writeSuite(scenario: Scenario, fields: object) {
  scenario.write('suite.yaml', stringify({ skill: './text-tools', ...fields }));
}

export async function measure(scenario: Scenario, adapter: any, options: object = {}) {
  const state = stateOf(scenario);
  state.progress = [];
  const onProgress = (progress: unknown) => state.progress.push(progress);
  state.run = await runSuite(await loadSuite(scenario.locate('suite.yaml')), adapter, { onProgress, ...options });
  state.runs.push(state.run);
  return state.run;
}

export function startCommand(
  scenario: Scenario,
  words: string[],
  { within = [], home = PROJECT, ...options }: any = {},
) {
  const [program, ...args] = [...within, process.execPath, join(home, 'dist/cli/main.js'), ...words];
  const settings = { cwd: scenario.sandboxDir, all: true, reject: false, stdin: 'ignore', timeout: 100_000 };
  const child: any = execa(program, args, { ...settings, killSignal: 'SIGKILL', ...options });
  scenario.defer(async () => {
    child.kill('SIGKILL');
    // A command that was killed leaves its workspaces to the next context that opens.
    if ((await child).signal) await (await SkillContext.open()).close();
  });
  return child;
}

/** `{skill}` is left for the command, which has a use of its own for it. */
export function splitWords(scenario: Scenario, line: string) {
  return line.split(' ').map((word) => (word === '{skill}' ? word : scenario.expand(word)));
}

/** "…" stands for any text. */
export function assertSays(text: string | undefined, words: string) {
  let at = 0;
  for (const part of words.split('…')) {
    at = (text ?? '').indexOf(part, at);
    assert.ok(at >= 0, `"${words}" is not in:\n${text?.slice(0, 6000)}`);
  }
}

export const pick = (object: any, path: string) => path.split('.').reduce((value, key) => value?.[key], object);
export const show = (value: unknown) => JSON.stringify(value, null, 1)?.slice(0, 6000);
