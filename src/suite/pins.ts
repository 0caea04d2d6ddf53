import { withPublicErrors } from '../base/errors.js';
import { digestFiles } from '../skills/digest.js';
import { listSkillFolder } from '../skills/folder.js';
import type { Skill } from '../skills/index.js';
import { askForHost } from './adapters/ask-adapter.js';
import type { Host, HostAdapter } from './adapters/host-adapter.js';
import { compareText, hashData } from './digest.js';
import { type DiskFolder, type Folder, readFixture } from './files/folder.js';
import { isSkillFolder } from './files/skill-folder.js';
import type { Pins, Run } from './run.js';
import type { Suite } from './suite.js';

export function pinsOf(suite: Suite, adapter: HostAdapter): Promise<Pins> {
  return withPublicErrors(async () => {
    const { model, systemPrompt } = pinHost(await askForHost(adapter));
    return { skill: await pinSkill(suite.skill), model, systemPrompt, suite: await suiteHash(suite) };
  });
}

/** The suite's pin. Comments, layout, the order of cases and where the fixtures lie do not change it. */
export function suiteHash(suite: Suite): Promise<string> {
  return withPublicErrors(async () => pinSuite(suite, await readFixtures(suite)).suite);
}

/** @internal What a record keeps of the host that ran it. */
export interface PinnedHost extends Pick<Pins, 'model' | 'systemPrompt'> {
  host: Run['host'];
}

/** @internal `timeoutMs` is what `--timeout` gives an attempt. It can decide verdicts, and is the host's to choose. */
export function pinHost(
  { name, mode, model, settings, network = false, systemPrompt = '' }: Host,
  timeoutMs?: number,
): PinnedHost {
  return {
    host: { name, mode, ...(model !== undefined && { model }) },
    model: hashData({ name, model, settings, network, ...(timeoutMs !== undefined && { timeoutMs }) }),
    systemPrompt: hashData(systemPrompt.replaceAll('\r\n', '\n')),
  };
}

/** @internal Scripts are read when they run, so their digest is taken now and not from when the skill was loaded. */
export async function pinSkill({ root, name, description, instructions, metadata, tools }: Skill): Promise<string> {
  const owned = isSkillFolder(root) ? (await listSkillFolder(root)).files : [];
  const files = await digestFiles(root, [...owned, ...tools.flatMap(({ script }) => script ?? [])]);
  const placeless = tools.map((tool) => ({ ...tool, root: undefined }));
  return hashData({ name, description, instructions, metadata, tools: placeless, files });
}

/** @internal The suite's pin, and each case's by its id. */
export function pinSuite(
  { cases }: Suite,
  fixtures: ReadonlyMap<string | undefined, Folder>,
): { suite: string; cases: Map<string, string> } {
  const digests = new Map([...fixtures].map(([path, folder]) => [path, hashFolder(folder)]));
  const contents = cases
    .toSorted((left, right) => compareText(left.id, right.id))
    .map((each) => ({ ...each, fixture: digests.get(each.fixture) }));
  return { suite: hashData(contents), cases: new Map(contents.map((each) => [each.id, hashData(each)])) };
}

/** @internal By path. */
export async function readFixtures({ cases }: Suite): Promise<Map<string | undefined, DiskFolder>> {
  const fixtures = new Map<string | undefined, DiskFolder>();
  for (const { fixture } of cases) {
    if (fixture !== undefined && !fixtures.has(fixture)) fixtures.set(fixture, await readFixture(fixture));
  }
  return fixtures;
}

/** Of a mode, only what git keeps: the rest differs with the umask of each checkout. */
function hashFolder({ entries }: Folder): string {
  return hashData(
    [...entries].map(([path, { type, mode, sha256, target }]) => {
      return { path, type, sha256, target, isExecutable: type === 'file' && (mode & 0o100) !== 0 };
    }),
  );
}
