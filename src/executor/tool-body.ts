import { hash } from 'node:crypto';
import { relative, resolve } from 'node:path';
import { isShortage, Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { CAPS, formatBytes } from '../base/limits.js';
import { DiskTree } from '../files/disk-tree.js';
import { type Entry, isDirectory } from '../files/entry.js';
import { readBytes } from '../files/file-bytes.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { Tree } from '../files/tree.js';
import { tracePath } from '../sandbox/visible-paths.js';
import { cleanScript } from '../tool/clean-script.js';
import { cleanSource } from '../tool/clean-source.js';
import { type InlineTool, languageOf } from '../tool/inline-tool.js';
import { locate, type Target } from '../workspace/target.js';

/** What a tool runs, with real paths on the host. */
export interface ToolBody {
  root?: string;
  script?: string;
  code?: string;
  /** What to run in place of a script that was saved with other line ends, a BOM or in UTF-16. */
  cleaned?: Buffer;
  /** A script's own bytes. */
  bytes?: Buffer;
  sha256: string;
}

/** Checks that the tool's folder is one that the call may read, before anything says whether it exists. */
export async function findBody(tool: InlineTool, sandbox: Tree, readPaths: string[]): Promise<ToolBody> {
  const root = tool.root === undefined ? undefined : findRoot(resolve(tool.root), sandbox, readPaths);
  const isShell = languageOf(tool) === 'bash';
  if (tool.script === undefined || root === undefined) {
    const code = tool.code ?? '';
    return { root, code: cleanSource(code, isShell), sha256: hash('sha256', code) };
  }
  const { path, entry, bytesAt } = look(
    resolve(root, relative(tool.root ?? '', resolve(tool.root ?? '', tool.script))),
    sandbox,
  );
  if (!isInside(path, root) || entry?.type !== 'file') {
    throw new Refusal({
      code: 'invalid-tool',
      message: `Invalid tool. script: "${tool.script}" is not a file inside root ("${root}").`,
      hint: 'Give its path from root. A link that leads out of root is not followed.',
    });
  }
  if (entry.size > CAPS.codeBytes) {
    const message = `The script is over the limit of ${formatBytes(CAPS.codeBytes)} (codeBytes).`;
    throw new Refusal({
      code: 'limit',
      limit: 'codeBytes',
      message,
      ...advise({ host: 'Move its data into files beside it.' }),
    });
  }
  const bytes = await readBytes(bytesAt);
  return { root, script: path, bytes, cleaned: cleanScript(bytes, isShell), sha256: hash('sha256', bytes) };
}

/** A Python script's text, for what it says of its packages before the call has its turn. What is wrong shows in that turn. */
export async function peekAtScript(tool: InlineTool, target: Target, readPaths: string[]): Promise<string> {
  if (languageOf(tool) !== 'python') return '';
  const body = await findBody(tool, target.snapshot().open(), readPaths).catch((error: unknown) => {
    if (isShortage(error)) throw error;
  });
  return (body?.cleaned ?? body?.bytes)?.toString() ?? '';
}

function findRoot(given: string, sandbox: Tree, readPaths: string[]): string {
  const { path, entry } = look(given, sandbox);
  if (![sandbox.root, ...readPaths.map((each) => tracePath(each) ?? each)].some((folder) => isInside(path, folder))) {
    throw new Refusal({
      code: 'denied',
      message: `Access to the tool's root "${given}" denied: it is neither in the sandbox nor in readPaths.`,
      ...advise({ option: 'readPaths' }, "Add the skill's folder to readPaths."),
      paths: [given],
    });
  }
  if (!isDirectory(entry))
    throw new Refusal({ code: 'invalid-tool', message: `Invalid tool. root: "${given}" is not a folder.` });
  return path;
}

/** Inside the sandbox, a draft's own files count. */
function look(given: string, sandbox: Tree): { path: string; entry?: Entry; bytesAt: string } {
  const real = isInside(given, sandbox.root) ? given : findRealPath(given);
  if (!isInside(real, sandbox.root)) return { path: real, entry: new DiskTree(real, false).stat(''), bytesAt: real };
  const { path, entry } = locate(sandbox, real);
  return { path: resolve(sandbox.root, path), entry, bytesAt: sandbox.locate(path) };
}
