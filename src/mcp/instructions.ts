import fs from 'node:fs/promises';
import { join } from 'node:path';
import type { McpServer } from '@modelcontextprotocol/server';
import { isInside } from '../files/paths.js';
import { listSkillFolder } from '../skills/folder.js';
import type { Skill } from '../skills/index.js';
import { findManifest } from '../skills/manifest.js';
import { readTextFile, refuseFile } from '../skills/read-file.js';
import { clip } from '../toolset/report.js';
import { assignToolNames } from '../toolset/tool-names.js';

/** A client puts these into every conversation, so beyond this it gets the descriptions alone. */
const MAX_INLINE_BYTES = 16 * 1024;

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
      return { name, uri: `skill://${name}/SKILL.md`, skill, documents: await listDocuments(skill) };
    }),
  );
}

/** What a client gets on connecting. */
export function writeInstructions(guides: Guide[]): string {
  const opening =
    'These tools run in a sandbox, in one working directory. Give paths relative to it. ' +
    'Where a skill says to run one of its scripts, call the tool for that script and pass its arguments as "args".';
  const write = (describe: (guide: Guide) => string): string =>
    [opening, ...guides.map((guide) => `## Skill: ${guide.name}\n\n${describe(guide)}`)].join('\n\n');
  const whole = write((guide) => `${guide.skill.description}\n\n${writeGuide(guide)}`);
  if (Buffer.byteLength(whole) <= MAX_INLINE_BYTES) return whole;
  return write(({ skill, uri }) => `${clip(skill.description, 1100)}\nRead the resource ${uri} before you use it.`);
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
      serve(`${name}/${path}`, at, () => readDocument(skill.root, path));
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

async function listDocuments({ root }: Skill): Promise<string[]> {
  const manifest = findManifest(root, await fs.readdir(root));
  if (manifest === undefined) return [];
  const { files } = await listSkillFolder(root);
  return files.filter((path) => path !== manifest && /\.(md|txt)$/i.test(path) && !/(^|\/)\.|\p{Cs}/u.test(path));
}

async function readDocument(root: string, path: string): Promise<string> {
  const file = await fs.realpath(join(root, path));
  if (!isInside(file, root)) throw refuseFile(path, "This link leads out of the skill's folder, and is not followed.");
  return (await readTextFile(file)).text;
}
