import { hash } from 'node:crypto';
import { InlineToolError } from '../../index.js';
import { MIB } from '../../skills/read-file.js';
import { type DiskFolder, measureFolder } from '../files/folder.js';
import { readSkillFolder } from '../files/skill-folder.js';
import type { Suite } from '../suite.js';
import { packFolder } from './archive.js';
import type { Plan } from './protocol.js';

export const MAX_PARCEL_BYTES = 64 * MIB;

/** All that workers need for a run, by digest. */
export interface Parcel {
  plan: string;
  blobs: Map<string, Buffer>;
  /** The paths of the skill's folder that stay here. */
  withheld: string[];
}

export async function packParcel(suite: Suite, fixtures: ReadonlyMap<string | undefined, DiskFolder>): Promise<Parcel> {
  const skillFolder = await readSkillFolder(suite.skill);
  checkSize([skillFolder, ...fixtures.values()].reduce((sum, folder) => sum + measureFolder(folder), 0));

  const blobs = new Map<string, Buffer>();
  const add = (blob: Buffer): string => {
    const sha256 = hash('sha256', blob);
    blobs.set(sha256, blob);
    return sha256;
  };
  const digests = new Map<string | undefined, string>();
  for (const [path, folder] of fixtures) digests.set(path, add(await packFolder(folder)));
  const { name, description, instructions, metadata, sha256 } = suite.skill;
  const tools = suite.skill.tools.map((tool) => ({ ...tool, root: undefined }));
  const contents: Plan = {
    skill: { name, description, instructions, metadata, sha256, tools, files: add(await packFolder(skillFolder)) },
    cases: suite.cases.map((each) => ({ ...each, fixture: digests.get(each.fixture) })),
  };
  const plan = add(Buffer.from(JSON.stringify(contents)));
  checkSize([...blobs.values()].reduce((sum, { length }) => sum + length, 0));
  return { plan, blobs, withheld: skillFolder.withheld };
}

function checkSize(bytes: number): void {
  if (bytes <= MAX_PARCEL_BYTES) return;
  const problem = `The skill's folder and the fixtures come to ${Math.ceil(bytes / MIB)} MiB`;
  const limit = `over the limit of ${MAX_PARCEL_BYTES / MIB} MiB that can go to workers`;
  throw new InlineToolError('invalid-option', `${problem}, ${limit}. Shrink them, or run on this machine.`);
}
