import { z } from 'zod';
import { keepStart } from '../../base/clip-text.js';
import { readMessage } from '../../base/errors.js';
import { type Offer, refuseCall } from '../offer.js';
import { clip, MAX_REPORT_BYTES, measure, type Report } from '../report.js';
import { dropBlanks, refuseArguments, takesArguments, toJsonSchema } from '../tool-input.js';
import { findSkill, refuseSkill, type ShelvedSkill } from './shelf.js';
import { listSkillFiles, readSkillFile } from './skill-files.js';

export const READ_SKILL = 'read_skill';

const MAX_DESCRIPTION_BYTES = 1100;
/** For each of the lists of files and of tools. */
const MAX_LIST_BYTES = 6 * 1024;
/** The report's keys and notices. */
const FRAME_BYTES = 1024;

const fields = z.strictObject({
  name: z.string().describe("The skill's name."),
  path: z.string().optional().describe('One of its other files, in place of the instructions.'),
  offset: z.int().nonnegative().optional().describe('Where to go on in a text that was cut.'),
});

interface Surroundings {
  /** Whether the skills' tools are run through `run_skill_tool`. */
  isFolded: boolean;
  runsCode: boolean;
}

/** The tool whose description lists the skills, and which gives the rest of one when a model asks. */
export function offerReadSkill(shelf: ShelvedSkill[], surroundings: Surroundings): Offer {
  const lines = shelf.map(
    ({ name, description }) => `- ${name}: ${clip(description, MAX_DESCRIPTION_BYTES).replace(/\s+/g, ' ').trim()}`,
  );
  const opening =
    "Gives a skill's instructions, with a list of its files and tools. Read a skill before a task that it fits. " +
    'Where it says to run a script, call the tool for that script and pass its arguments as "args"' +
    (surroundings.runsCode ? ', or call run_code with `skill`.' : '.');
  return {
    name: READ_SKILL,
    description: [`${opening} The name "*" gives this list of skills, should it be cut:`, ...lines].join('\n'),
    inputSchema: toJsonSchema(fields),
    grants: { writes: false, network: false },
    call: async (given) => {
      const { data, error } = fields.safeParse(dropBlanks(given, 'path', 'offset'));
      if (error) return refuseCall(refuseArguments(error, 'Call it as { "name": "…" }, with "path" for a file.').error);
      if (data.name === '*') return { report: turnPage(lines.join('\n'), data.offset), images: [] };
      const skill = findSkill(data.name, shelf);
      if (!skill) return refuseCall(refuseSkill(data.name, shelf));
      try {
        return { report: await read(skill, data, surroundings), images: [] };
      } catch (problem) {
        const more = surroundings.runsCode ? ' Code that runs with `skill` can open one that is not text.' : '';
        const hint = `Leave "path" out for the list of its files. Only text of up to 1 MiB is read.${more}`;
        return refuseCall({ code: 'invalid-input', message: readMessage(problem) ?? '', hint });
      }
    },
  };
}

async function read(
  skill: ShelvedSkill,
  { path, offset }: z.output<typeof fields>,
  { isFolded }: Surroundings,
): Promise<Report> {
  if (path !== undefined) return turnPage(await readSkillFile(skill.root, path), offset);
  const notices: string[] = [];
  const lists = offset ? {} : await listContents(skill, isFolded, notices);
  return turnPage(skill.instructions || skill.description, offset, lists, notices);
}

function turnPage(whole: string, offset = 0, lists = {}, notices: string[] = []): Report {
  const room = MAX_REPORT_BYTES - FRAME_BYTES - (Object.keys(lists).length > 0 ? measure(lists) : 0);
  let text = keepStart(whole.slice(offset), room);
  while (measure(text) - 2 > room) text = keepStart(text, Math.floor(text.length * 0.95));
  const end = offset + text.length;
  if (end < whole.length)
    notices.push(`The text has ${whole.length} characters. To go on, call again with offset: ${end}.`);
  return { success: true, value: { text, ...lists }, ...(notices.length > 0 && { notices, truncated: true }) };
}

async function listContents(skill: ShelvedSkill, isFolded: boolean, notices: string[]): Promise<object> {
  const { files } = await listSkillFiles(skill.root);
  const describeTools = (maxBytes: number): object[] =>
    skill.offers.map(({ name, description, inputSchema }, index) => {
      const tool = skill.tools[index] ?? {};
      const input = takesArguments(tool) ? { input: '{ args?: string[], stdin?: string }' } : { inputSchema };
      return {
        name,
        script: tool.script,
        ...(isFolded && maxBytes > 0 && { description: clip(description, maxBytes), ...input }),
      };
    });
  const tools = [1024, 160].map(describeTools).find((each) => measure(each) <= MAX_LIST_BYTES) ?? describeTools(0);
  const fit = ([kind, all]: [string, unknown[]]): [string, unknown[]][] => {
    let bytes = 0;
    const kept = all.filter((each) => (bytes += measure(each) + 1) <= MAX_LIST_BYTES);
    if (kept.length < all.length) notices.push(`${all.length - kept.length} more ${kind} are not listed.`);
    return kept.length > 0 ? [[kind, kept]] : [];
  };
  // Those near the top are the likeliest to be meant.
  const nearestFirst = files.toSorted((left, right) => left.split('/').length - right.split('/').length);
  return Object.fromEntries(Object.entries({ files: nearestFirst, tools }).flatMap(fit));
}
