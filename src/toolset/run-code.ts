import { z } from 'zod';
import { LANGUAGE_NAMES } from '../tool/inline-tool.js';
import { describeRunCode } from './describe-run-code.js';
import { bindFunctions, type HostFunction } from './functions/functions.js';
import { findOfferGrants } from './grants.js';
import { type Offer, refuseCall, runOffered } from './offer.js';
import type { ToolsetSettings } from './options.js';
import { findSkill, listSkillPackages, refuseSkill, type ShelvedSkill } from './skills/shelf.js';
import { dropBlanks, refuseArguments, toJsonSchema } from './tool-input.js';

export const RUN_CODE = 'run_code';

/** The tool that runs a model's own code. */
export function offerRunCode(settings: ToolsetSettings, functions: HostFunction[], shelf: ShelvedSkill[]): Offer {
  const { languages } = settings.terms;
  const [usual = 'python'] = languages;
  // Strict, so that a model cannot add `root`, `limits` or any other field of a tool.
  const fields = z.strictObject({
    code: z.string().describe('A whole program.'),
    language: z.enum(LANGUAGE_NAMES).optional(),
    skill: z.string().optional().describe("A skill's name, if the code needs its folder."),
  });
  const shown = fields.extend({ language: z.enum(languages).optional().describe(`Default: ${usual}.`) });
  return {
    name: RUN_CODE,
    description: describeRunCode(settings, functions, shelf),
    inputSchema: toJsonSchema(shelf.length > 0 ? shown : shown.omit({ skill: true })),
    grants: findOfferGrants(settings, functions.length > 0),
    isOfSession: settings.terms.isSession,
    call: async (given, caller) => {
      const { data, error } = fields.safeParse(dropBlanks(given, 'language', 'skill'));
      if (error) return refuseCall(refuseArguments(error, `Call it as { "code": "…", "language": "${usual}" }.`).error);
      const { code, language = usual } = data;
      const skill = findSkill(data.skill, shelf);
      if (data.skill !== undefined && !skill) return refuseCall(refuseSkill(data.skill, shelf));
      const ofSkill = skill && {
        root: skill.isReadable ? skill.root : undefined,
        dependencies: listSkillPackages(skill, language),
      };
      const own = { readPaths: skill?.readPaths, functions: bindFunctions(functions, caller) };
      return runOffered(settings, { name: RUN_CODE, code, language, ...ofSkill }, own, caller);
    },
  };
}
