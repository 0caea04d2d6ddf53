import type { McpServer } from '@modelcontextprotocol/server';
import type { Skill } from '../skills/index.js';
import { assignToolNames } from '../tool/tool-names.js';
import { clip } from '../toolset/report.js';
import { listSkillFiles, readSkillFile } from '../toolset/skills/skill-files.js';

/** Claude Code cuts a server's instructions here. */
const MAX_CHARS = 2048;

/** A skill as a client can read it. */
export interface Guide {
  name: string;
  uri: string;
  skill: Skill;
  /** The Markdown and text files that its instructions may refer to. */
  documents: string[];
}

export function listGuides(skills: Skill[]): Promise<Guide[]> {
  const names = assignToolNames(skills.map(({ name }) => name));
  return Promise.all(
    skills.map(async (skill, index) => {
      const name = names[index] ?? '';
      const documents = (await listSkillFiles(skill.root)).files.filter((path) => /\.(md|txt)$/i.test(path));
      return { name, uri: `skill://${name}/SKILL.md`, skill, documents };
    }),
  );
}

/** What a client gets on connecting: as much about the skills as fits whole. */
export function writeInstructions(guides: Guide[]): string {
  const opening =
    'These tools run in a sandbox, in one working directory. Give paths relative to it. ' +
    'Where a skill says to run one of its scripts, call the tool for that script and pass its arguments as "args".';
  const whole = guides.map((guide) => `## Skill: ${guide.name}\n\n${guide.skill.description}\n\n${writeGuide(guide)}`);
  const pointer = `${opening} Before you use a skill, call read_skill for its instructions.`;
  const versions = [
    [opening, ...whole].join('\n\n'),
    [pointer, ...guides.map(({ skill }) => `- ${skill.name}: ${skill.description}`)].join('\n'),
  ];
  const brief = `${pointer} For the name "*" it lists all ${guides.length} skills.`;
  return versions.find((text) => text.length <= MAX_CHARS) ?? brief;
}

/** Each skill's instructions as a resource, for the model, and as a prompt, for the user to pick. */
export function registerGuides(server: McpServer, guides: Guide[]): void {
  for (const guide of guides) {
    const { name, uri, skill, documents } = guide;
    const about = { description: clip(skill.description, 1100) };
    const serve = (label: string, at: string, read: () => Promise<string>, more = {}): void => {
      const mimeType = /\.md$/i.test(at) ? 'text/markdown' : 'text/plain';
      server.registerResource(label, at, { mimeType, ...more }, async () => ({
        contents: [{ uri: at, mimeType, text: await read() }],
      }));
    };
    serve(name, uri, () => Promise.resolve(writeGuide(guide)), about);
    for (const path of documents) {
      const at = `skill://${name}/${path.split('/').map(encodeURIComponent).join('/')}`;
      serve(`${name}/${path}`, at, () => readSkillFile(skill.root, path));
    }
    server.registerPrompt(name, about, () => ({
      messages: [{ role: 'user', content: { type: 'text', text: writeGuide(guide) } }],
    }));
  }
}

function writeGuide({ skill, name, documents }: Guide): string {
  const tools = skill.tools.map((tool) => `- ${tool.name ?? ''}${tool.script ? ` runs ${tool.script}` : ''}`);
  return [
    skill.instructions || skill.description,
    tools.length > 0 && `This skill's tools:\n${tools.join('\n')}`,
    documents.length > 0 && `Its other documents are the resources under skill://${name}/.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
