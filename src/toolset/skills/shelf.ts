import { keepStart, listSome } from '../../base/clip-text.js';
import { isInside } from '../../files/paths.js';
import { findRealPath } from '../../files/real-path.js';
import type { Dependencies, ToolError } from '../../index.js';
import type { Skill } from '../../skills/index.js';
import { KINDS_OF } from '../../skills/packages/declared-packages.js';
import { MAX_REQUIREMENTS, namePackage } from '../../tool/dependencies.js';
import { asksForPackages, type LanguageName } from '../../tool/inline-tool.js';
import { assignToolNames, makeToolName } from '../../tool/tool-names.js';
import type { Offer } from '../offer.js';
import { offerTool } from '../offer-tool.js';
import type { ToolsetSettings } from '../options.js';
import { warnHost } from '../tell-host.js';
import { ownsFolder } from './skill-files.js';

/** A toolset's skill, under a name that no other has. */
export interface ShelvedSkill extends Skill {
  /** What a call for it may read, on top of the set's. */
  readPaths: string[];
  /** Whether such a call can read its folder. */
  isReadable: boolean;
  /** One for each of its tools. A stranger may have written those, so they get none of the host's functions. */
  offers: Offer[];
}

export function shelveSkills(settings: ToolsetSettings, skills: Skill[]): ShelvedSkill[] {
  const granted = [...settings.terms.readPaths, ...settings.call.readPaths].map((path) => findRealPath(path));
  const names = assignToolNames(
    skills.map(({ name }) => name),
    [],
    (name) => name.replace(/\s+/g, ' ').trim() || 'skill',
  );
  return skills.map((skill, index) => {
    const [name, readPaths] = [names[index] ?? '', ownsFolder(skill) ? [skill.root] : []];
    const isReadable = [...granted, ...readPaths.map((path) => findRealPath(path))].some((each) =>
      isInside(skill.root, each),
    );
    if (!isReadable && skill.tools.some(({ script }) => script !== undefined))
      warnHost(
        `The skill "${name}" has no folder of its own, so its scripts will be denied. Add ${skill.root} to readPaths.`,
      );
    const toolNames = assignToolNames(skill.tools.map((tool) => tool.name));
    const offers = skill.tools.map((tool, at) => {
      const runnable = isReadable || tool.script !== undefined ? tool : { ...tool, root: undefined };
      return offerTool(settings, toolNames[at] ?? '', runnable, { readPaths, skill: name });
    });
    return { ...skill, name, readPaths, isReadable, offers };
  });
}

/** Where two skills use one name, each tool takes its skill's name in front, so the order of skills does not matter. */
export function nameSkillTools(skills: Skill[], taken: string[]): Skill[] {
  const counts = new Map<unknown, number>(taken.map((name) => [name, 1]));
  for (const { name } of skills.flatMap(({ tools }) => tools)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const wanted = skills.flatMap((skill) =>
    skill.tools.map(({ name = '' }) => (counts.get(name) === 1 ? name : `${skill.name}_${name}`)),
  );
  const names = assignToolNames(wanted, taken);
  return skills.map((skill) => ({ ...skill, tools: skill.tools.map((tool) => ({ ...tool, name: names.shift() })) }));
}

/** Also by the form that its name has in an MCP prompt. */
export function findSkill(name: string | undefined, shelf: ShelvedSkill[]): ShelvedSkill | undefined {
  return shelf.find((each) => each.name === name) ?? shelf.find((each) => makeToolName(each.name) === name);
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
  const names = listSome(shelf.map((each) => each.name));
  const known = names ? `The skills are: ${names}. read_skill lists all for the name "*".` : 'Leave it out.';
  return { code: 'invalid-input', message: `There is no skill ${JSON.stringify(keepStart(name, 100))}. ${known}` };
}
