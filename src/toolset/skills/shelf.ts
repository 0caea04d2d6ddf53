import { homedir } from 'node:os';
import { keepStart } from '../../base/clip-text.js';
import { isInside } from '../../files/paths.js';
import { findRealPath } from '../../files/real-path.js';
import type { Dependencies, ToolError } from '../../index.js';
import type { Skill } from '../../skills/index.js';
import { KINDS_OF } from '../../skills/packages/declared-packages.js';
import { MAX_REQUIREMENTS, namePackage } from '../../tool/dependencies.js';
import { asksForPackages, type LanguageName } from '../../tool/inline-tool.js';
import { assignToolNames } from '../../tool/tool-names.js';
import type { Offer } from '../offer.js';
import { offerTool } from '../offer-tool.js';
import type { ToolsetSettings } from '../options.js';

/** A toolset's skill, under a name that no other has. */
export interface ShelvedSkill extends Skill {
  /** What a call for it may read, on top of the set's. */
  readPaths: string[];
  /** One for each of its tools. A stranger may have written those, so they get none of the host's functions. */
  offers: Offer[];
}

export function shelveSkills(settings: ToolsetSettings): ShelvedSkill[] {
  const names = assignToolNames(
    settings.skills.map(({ name }) => name),
    [],
    (name) => name.replace(/\s+/g, ' ').trim() || 'skill',
  );
  return settings.skills.map((skill, index) => {
    const readPaths = holdsHome(skill.root) ? [] : [skill.root];
    const toolNames = assignToolNames(skill.tools.map(({ name }) => name));
    const offers = skill.tools.map((tool, at) => {
      const needsNoRoot = readPaths.length === 0 && tool.script === undefined;
      const offer = offerTool(settings, needsNoRoot ? { ...tool, root: undefined } : tool, { readPaths });
      return { ...offer, name: toolNames[at] ?? '' };
    });
    return { ...skill, name: names[index] ?? '', readPaths, offers };
  });
}

/** A file that was saved straight into the home folder must not get the keys beside it. */
export function holdsHome(root: string): boolean {
  return isInside(findRealPath(homedir()), root);
}

/** What the skill's tools ask for, for code that stands in for one of them. Of two versions the first counts. */
export function listSkillPackages({ tools }: Skill, language: LanguageName): Dependencies {
  const lists = KINDS_OF[language].map((kind) => {
    const asked = tools.filter(asksForPackages).flatMap(({ dependencies }) => dependencies?.[kind] ?? []);
    const names = asked.map((each) => namePackage(kind, each));
    return [kind, asked.filter((_, index) => names.indexOf(names[index]) === index).slice(0, MAX_REQUIREMENTS)];
  });
  return Object.fromEntries(lists) as Dependencies;
}

export function refuseSkill(name: string, shelf: ShelvedSkill[]): ToolError {
  const known = shelf.length > 0 ? `The skills are: ${shelf.map((each) => each.name).join(', ')}.` : 'Leave it out.';
  return { code: 'invalid-input', message: `There is no skill ${JSON.stringify(keepStart(name, 100))}. ${known}` };
}
