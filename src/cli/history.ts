import fs from 'node:fs/promises';
import { type ChangeTracker, InlineToolError, SkillContext } from '../index.js';
import { explainFileError } from '../skills/read-file.js';
import { refuseUsage } from './exit-status.js';

const MIN_PREFIX = 4;

export const DIR_OPTION = ['--dir <dir>', 'the directory that the tools ran in', '.'] as const;

/** A directory that is missing has no history, and asking for it should not make one. */
export async function withTracker<T>(dir: string, work: (tracker: ChangeTracker) => Promise<T>): Promise<T> {
  await fs.access(dir).catch((error: unknown) => {
    throw explainFileError(dir, error);
  });
  const context = await SkillContext.open({ sandboxDir: dir, writable: true });
  return work(context.tracker).finally(() => context.close());
}

/** Takes a commit's id, or as much of its start as tells it from the others. */
export async function findCommit(tracker: ChangeTracker, start: string): Promise<string> {
  if (start.length < MIN_PREFIX)
    throw refuseUsage(`Give at least ${MIN_PREFIX} characters of the id. "inline-tool log" lists the commits.`);
  const [id, ...others] = (await tracker.history()).map((each) => each.id).filter((each) => each.startsWith(start));
  if (others.length > 0) throw refuseUsage(`${others.length + 1} commits start with "${start}". Give more of the id.`);
  if (id !== undefined) return id;
  throw new InlineToolError(
    'not-found',
    `No commit has the id "${start}". "inline-tool log" lists them; check --dir too.`,
  );
}
