import { spawnSync } from 'node:child_process';
import { InlineToolExecutor } from 'inline-tool-executor';
import { BACKEND } from './world.js';

interface Requirement {
  reason: string;
  isMet: () => unknown;
  /** CI installs every program, so there a missing one is a failure. */
  isMissingProgram: boolean;
}

const requirements = new Map<string, Requirement>();
const answers = new Map<unknown, Promise<unknown>>();

/** Skips the scenarios with this tag where a program is missing. */
export function needsProgram(tag: string, what: string, isMet: () => unknown) {
  requirements.set(tag, { reason: `needs ${what}`, isMet, isMissingProgram: true });
}

/** Skips the scenarios with this tag where they do not apply, such as on one backend. */
export function appliesIf(tag: string, reason: string, isMet: () => unknown) {
  requirements.set(tag, { reason, isMet, isMissingProgram: false });
}

export function succeeds(file: string, ...args: string[]) {
  return spawnSync(file, args, { stdio: 'ignore' }).status === 0;
}

export function findProgram(name: string) {
  return spawnSync('/bin/sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).stdout.trim() || undefined;
}

/** What `diagnose()` says of a backend; by default, of the one under test. */
export function diagnose(isolation = BACKEND) {
  return once(isolation, async () => {
    const executor = new InlineToolExecutor({ isolation });
    return executor.diagnose().finally(() => executor.close());
  });
}

export async function findObstacle(tags: string[]) {
  const { isolation, advice } = await diagnose();
  if (!isolation) return { reason: `needs the ${BACKEND} backend. ${advice[0]}`, isMissingProgram: true };
  for (const tag of tags) {
    const requirement = requirements.get(tag);
    if (!requirement && tag.startsWith('@needs-')) throw new Error(`Nothing defines the tag ${tag}.`);
    if (requirement && !(await once(requirement, requirement.isMet))) return requirement;
  }
  return undefined;
}

function once<Answer>(key: unknown, find: () => Answer) {
  if (!answers.has(key)) answers.set(key, Promise.resolve(find()));
  return answers.get(key) as Promise<Awaited<Answer>>;
}

needsProgram('@needs-git', 'git', () => succeeds('git', '--version'));
needsProgram('@needs-bash', 'bash', () => succeeds('bash', '-c', ':'));
needsProgram('@needs-bwrap', 'a working bwrap', async () => (await diagnose('bubblewrap')).isolation);
needsProgram('@needs-namespaces', 'user namespaces', async () => (await diagnose('namespaces')).isolation);
needsProgram('@needs-landlock', 'Landlock', async () => (await diagnose('landlock')).isolation);
needsProgram(
  '@needs-overlay',
  'bwrap 0.11 or later, with overlays',
  async () => (await diagnose('bubblewrap')).overlay,
);
needsProgram('@needs-pandas', 'pandas and matplotlib for /usr/bin/python3', () =>
  succeeds('/usr/bin/python3', '-c', 'import pandas, matplotlib'),
);
needsProgram(
  '@needs-conda',
  'a conda environment with Python, named by TEST_CONDA_PREFIX',
  () => process.env.TEST_CONDA_PREFIX,
);
needsProgram('@needs-oldest-python', 'Python 3.9, named by TEST_OLDEST_PYTHON', () => process.env.TEST_OLDEST_PYTHON);
appliesIf('@needs-root', 'applies to a root host', () => process.geteuid?.() === 0);
appliesIf(
  '@needs-signals',
  'this kernel does not confine signals',
  async () => !(await diagnose()).unenforced.includes('signals'),
);
appliesIf(
  '@needs-mounts',
  'only namespaces and bubblewrap show the sandbox at its own path, with a private /tmp',
  async () => ['namespaces', 'bubblewrap'].includes((await diagnose()).isolation!),
);
