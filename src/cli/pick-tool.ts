import fs from 'node:fs/promises';
import { basename, dirname, extname } from 'node:path';
import type { InlineTool } from '../index.js';
import { loadSkill } from '../skills/index.js';
import { explainFileError } from '../skills/read-file.js';
import { definesUncalledRun } from '../skills/scripts/python.js';
import { readScript } from '../skills/scripts/read-script.js';
import { mentionedTools } from '../skills/scripts/script-tools.js';
import { refuseUsage } from './exit-status.js';

/** The tool that `run FILE` or `run SKILL [TOOL]` means. */
export async function pickTool(path: string, name: string | undefined): Promise<InlineTool> {
  const real = await fs.realpath(path).catch((error: unknown) => {
    throw explainFileError(path, error);
  });
  if ((await fs.stat(real)).isDirectory() || /\.(md|ya?ml|json)$/i.test(real)) return pickFromSkill(path, name);
  if (name !== undefined)
    throw refuseUsage(`A script's own arguments go after "--": inline-tool run ${path} -- ${name}`);
  const { text, language } = await readScript(real);
  if (!language)
    throw refuseUsage(
      `The language of "${path}" is not known. Name it .py, .js, .ts or .sh, or start it with a #! line.`,
    );
  return {
    name: basename(real, extname(real)),
    language,
    root: dirname(real),
    script: basename(real),
    entry: language === 'python' && definesUncalledRun(text) ? 'run' : undefined,
  };
}

async function pickFromSkill(path: string, name: string | undefined): Promise<InlineTool> {
  const skill = await loadSkill(path);
  const { tools } = skill;
  // A skill's one tool proper needs no name, whatever else its instructions run.
  const isOnly =
    name === undefined && [tools, tools.filter((each) => !mentionedTools.has(each))].some(({ length }) => length === 1);
  const tool = isOnly
    ? tools[0]
    : name &&
      (tools.find((each) => each.name === name) ??
        tools.find(({ script = '' }) => [script, basename(script)].includes(name)));
  if (tool) return tool;
  if (tools.length === 0) {
    throw refuseUsage(
      `The skill "${skill.name}" has no tools. Put a runnable script in scripts/, or list inline_tools.`,
    );
  }
  const problem =
    name === undefined ? `Name a tool of "${skill.name}".` : `The skill "${skill.name}" has no tool "${name}".`;
  throw refuseUsage(
    `${problem} It has: ${tools.map((each) => each.name).join(', ')}. A tool's own arguments go after "--".`,
  );
}
