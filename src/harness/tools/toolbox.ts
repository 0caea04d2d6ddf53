import type { ToolSet } from 'ai';
import { validateTool } from '../../index.js';
import { assignToolNames } from '../../tool/tool-names.js';
import { createReadTool } from '../artifacts/read-tool.js';
import type { TurnTool } from '../options.js';
import { describeThrown } from '../text.js';
import type { TurnParts } from '../turn-parts.js';
import type { Callable } from './callable.js';
import { adoptHostTool } from './host-tool.js';
import { adoptSandboxTool } from './sandbox-tool.js';

export interface Toolbox {
  /** The tools that the model is offered now. */
  declare(): ToolSet;
  find(name: string): Callable | undefined;
}

/** Names the turn's tools, and blocks those that it may not or cannot run. */
export function openToolbox(turn: TurnParts): Toolbox {
  const { settings, state, shelf } = turn;
  const given = [
    ...Object.entries(settings.hostTools).map(([name, tool]) => ({ name, adopt: () => adoptHostTool(turn, tool) })),
    ...settings.tools.map((tool) => ({ name: nameOf(tool), adopt: () => adoptValid(turn, tool) })),
    { name: 'read_artifact', adopt: () => createReadTool(turn) },
  ];
  const names = assignToolNames(given.map(({ name }) => name));
  // Not thrown: one list may serve turns that have different tools.
  for (const blocked of new Set(settings.blockedTools)) {
    if (names.includes(blocked) || given.some(({ name }) => name === blocked)) continue;
    state.report('tools', `blockedTools names "${blocked}", which is no tool. The tools are ${names.join(', ')}.`);
  }
  const tools = new Map<string, Callable>();
  for (const [index, { name: ownName, adopt }] of given.entries()) {
    const name = names[index] as string;
    if (settings.blockedTools.some((blocked) => blocked === name || blocked === ownName)) {
      state.blockedTools.set(name, 'the host does not allow it in this turn.');
      continue;
    }
    try {
      const tool = adopt();
      if (tool.needsNetwork && !settings.network) state.blockedTools.set(name, 'this turn has no network.');
      else tools.set(name, tool);
    } catch (error) {
      state.blockedTools.set(name, 'it is not a valid tool.');
      state.report('tools', `The tool "${name}" is invalid and was left out. ${describeThrown(error)}`);
    }
  }
  const reader = names.at(-1) as string;
  if (tools.has(reader)) shelf.readerName = reader;
  return {
    // A tool that is blocked during the turn stays on the list, since a change of it voids the provider's cache.
    declare: () =>
      Object.fromEntries(
        [...tools].flatMap(([name, { declaration }]) =>
          name === reader && !shelf.isInUse ? [] : [[name, declaration]],
        ),
      ),
    find: (name) => tools.get(name),
  };
}

function nameOf({ name }: { name?: unknown }): string {
  return typeof name === 'string' && name ? name : 'inline_tool';
}

function adoptValid(turn: TurnParts, tool: TurnTool): Callable {
  const problems = validateTool(tool);
  if (problems.length > 0) throw new Error(problems.join('; '));
  return adoptSandboxTool(turn, tool);
}
