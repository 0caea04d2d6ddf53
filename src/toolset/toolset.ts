import { assignToolNames } from '../tool/tool-names.js';
import { adoptFunctions } from './functions/functions.js';
import type { Offer } from './offer.js';
import { offerTool } from './offer-tool.js';
import { parseToolset } from './options.js';
import { offerRunCode, RUN_CODE } from './run-code.js';
import { offerReadSkill, READ_SKILL } from './skills/read-skill.js';
import { offerRunSkillTool, RUN_SKILL_TOOL } from './skills/run-skill-tool.js';
import { shelveSkills } from './skills/shelf.js';

/** Each tool is in every request, and OpenAI takes 128 in all. Past this, the skills' tools share one. */
const MAX_SKILL_TOOLS = 40;

/** Everything that a toolset offers a model. `owner` is the function that the host called. */
export function offerTools(set: unknown, owner: string, maxSkillTools = MAX_SKILL_TOOLS): Offer[] {
  const settings = parseToolset(set, owner);
  const functions = adoptFunctions(settings.functions, settings.refuse);
  const shelf = shelveSkills(settings);
  const skillTools = shelf.flatMap(({ offers }) => offers);
  const isFolded = skillTools.length > maxSkillTools;

  const own = settings.tools.map((tool) => offerTool(settings, tool, { functions }));
  const listed = isFolded ? own : [...own, ...skillTools];
  const taken = [settings.runCode && RUN_CODE, shelf.length > 0 && READ_SKILL, isFolded && RUN_SKILL_TOOL];
  const names = assignToolNames(
    listed.map(({ name }) => name),
    taken.filter((name) => typeof name === 'string'),
  );
  for (const [index, offer] of listed.entries()) offer.name = names[index] ?? '';

  return [
    ...listed,
    ...(isFolded ? [offerRunSkillTool(shelf)] : []),
    ...(shelf.length > 0 ? [offerReadSkill(shelf, { isFolded, runsCode: settings.runCode !== undefined })] : []),
    ...(settings.runCode ? [offerRunCode(settings, functions, shelf)] : []),
  ];
}
