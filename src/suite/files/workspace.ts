import { withPublicErrors } from '../../base/errors.js';
import { type ContextOptions, SkillContext } from '../../index.js';
import { type Folder, layOut, readFixture } from './folder.js';

/** The temporary directory of one attempt. */
export interface Workspace extends AsyncDisposable {
  readonly dir: string;
  /** A writable context on `dir`, for an adapter that runs tools in the sandbox. */
  readonly context: SkillContext;
  /** Removes the directory, whatever was left in it. */
  close(): Promise<void>;
}

/** A context drops these by default. Here they land, in a protected folder too, since an assertion may ask for them. */
const CACHES = ['!__pycache__', '!.pytest_cache', '!**/node_modules/.cache'];

/** Makes a temporary directory that holds a copy of the fixture folder, or nothing. */
export function createWorkspace(fixture?: string): Promise<Workspace> {
  return withPublicErrors(async () =>
    openWorkspace(fixture === undefined ? undefined : await readFixture(fixture, { hashes: () => false })),
  );
}

/** @internal A temporary context leaves no journal, and is swept away by a later one if this process is killed. */
export async function openWorkspace(folder: Folder | undefined, grants: ContextOptions = {}): Promise<Workspace> {
  const context = await SkillContext.open({
    ...grants,
    writable: true,
    keepHistory: 0,
    ignorePaths: CACHES,
    protectPaths: CACHES,
  });
  const close = (): Promise<void> => context.close();
  try {
    if (folder) await layOut(folder, context.sandboxDir);
  } catch (error) {
    await close();
    throw error;
  }
  return { dir: context.sandboxDir, context, close, [Symbol.asyncDispose]: close };
}
