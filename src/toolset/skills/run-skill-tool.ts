import { z } from 'zod';
import { type Offer, refuseCall } from '../offer.js';
import { dropBlanks, refuseArguments, toJsonSchema } from '../tool-input.js';
import { findSkill, refuseSkill, type ShelvedSkill } from './shelf.js';

export const RUN_SKILL_TOOL = 'run_skill_tool';

const fields = z.strictObject({ skill: z.string(), tool: z.string(), input: z.looseObject({}).optional() });
// Google's provider drops an object's openness, so the usual fields are named.
const shown = fields.extend({
  input: z
    .looseObject({ args: z.array(z.string()), stdin: z.string() })
    .partial()
    .optional(),
});

/** One tool in place of all the skills' own, whose schemas `read_skill` then gives. */
export function offerRunSkillTool(shelf: ShelvedSkill[]): Offer {
  const all = shelf.flatMap(({ offers }) => offers);
  return {
    name: RUN_SKILL_TOOL,
    description: "Runs one of a skill's tools or scripts. read_skill lists them, each with the schema of its `input`.",
    inputSchema: toJsonSchema(shown),
    grants: { writes: all.some(({ grants }) => grants.writes), network: all.some(({ grants }) => grants.network) },
    isOfSession: all.some(({ isOfSession }) => isOfSession),
    call: async (given, caller) => {
      const { data, error } = fields.safeParse(dropBlanks(given, 'input'));
      if (error)
        return refuseCall(refuseArguments(error, 'Call it as { "skill": "…", "tool": "…", "input": {…} }.').error);
      const offers = findSkill(data.skill, shelf)?.offers;
      if (!offers) return refuseCall(refuseSkill(data.skill, shelf));
      const offer = offers.find(({ name }) => name === data.tool);
      const message = `The skill has no such tool. Its tools are: ${offers.map(({ name }) => name).join(', ') || 'none'}.`;
      return offer ? offer.call(data.input ?? {}, caller) : refuseCall({ code: 'invalid-input', message });
    },
  };
}
