import { assignToolNames } from '../tool/tool-names.js';
import { adoptFunctions } from './functions/functions.js';
import type { Offer } from './offer.js';
import { offerTool } from './offer-tool.js';
import { parseToolset } from './options.js';
import { offerRunCode, RUN_CODE } from './run-code.js';
import { offerReadSkill, READ_SKILL } from './skills/read-skill.js';
import { offerRunSkillTool, RUN_SKILL_TOOL } from './skills/run-skill-tool.js';
import { nameSkillTools, shelveSkills } from './skills/shelf.js';

/** Each tool is in every request, and OpenAI takes 128 in all. Past this, the skills' tools share one. */
const MAX_SKILL_TOOLS = 40;

/** Everything that a toolset offers a model. `owner` is the function that the host called. */
export function offerTools(set: unknown, owner: string, maxSkillTools = MAX_SKILL_TOOLS): Offer[] {
  const settings = parseToolset(set, owner);
  const functions = adoptFunctions(settings.functions, settings.refuse);
  const { tools, skills, runCode } = settings;
  const isFolded = skills.flatMap((skill) => skill.tools).length > maxSkillTools;
  const ours = [runCode && RUN_CODE, skills.length > 0 && READ_SKILL, isFolded && RUN_SKILL_TOOL].filter(
    (name) => typeof name === 'string',
  );
  const names = assignToolNames(
    tools.map(({ name }) => name),
    ours,
  );
  const shelf = shelveSkills(settings, isFolded ? skills : nameSkillTools(skills, [...ours, ...names]));
  return [
    ...tools.map((tool, index) => offerTool(settings, names[index] ?? '', tool, { functions })),
    ...(isFolded ? [offerRunSkillTool(shelf)] : shelf.flatMap(({ offers }) => offers)),
    ...(shelf.length > 0 ? [offerReadSkill(shelf, { isFolded, runsCode: runCode !== undefined })] : []),
    ...(runCode ? [offerRunCode(settings, functions, shelf)] : []),
  ];
}
