import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { SkillContext } from '../index.js';
import { createFinder, DiskTree, type Entry, isInside, readBytes, resolveInside } from '../workspace/scanner.js';

/** A folder where the gate keeps files. Inside the sandbox it goes through the context, which follows no link out. */
export class Store {
  readonly path: string;
  /** Relative to the sandbox, if it lies there. */
  readonly inSandbox?: string;
  private readonly tree: DiskTree;
  private readonly folder: string | undefined;

  constructor(
    private readonly context: SkillContext,
    given: string,
  ) {
    const { sandboxDir } = context;
    const absolute = resolve(sandboxDir, given);
    this.path = isInside(absolute, sandboxDir) ? absolute : findRealPath(absolute);
    if (isInside(this.path, sandboxDir)) this.inSandbox = relative(sandboxDir, this.path);
    this.tree = new DiskTree(this.inSandbox === undefined ? this.path : sandboxDir, false);
    this.folder = resolveInside(this.tree.root, this.inSandbox ?? '', createFinder(this.tree));
  }

  list(): { name: string; entry: Entry }[] {
    const { tree, folder } = this;
    if (folder === undefined) return [];
    return tree.list(folder).flatMap((name) => {
      const entry = tree.stat(join(folder, name));
      return entry ? [{ name, entry }] : [];
    });
  }

  read(name: string): Promise<Buffer> {
    return readBytes(this.tree.locate(join(this.folder ?? '', name)));
  }

  /** A reader sees the old file or the new one, never a part. */
  async write(name: string, value: unknown): Promise<void> {
    const text = `${JSON.stringify(value, null, 2)}\n`;
    if (this.inSandbox !== undefined) return this.context.write(join(this.inSandbox, name), text);
    await fs.promises.mkdir(this.path, { recursive: true });
    const temporary = join(this.path, `.${randomUUID()}.tmp`);
    try {
      await fs.promises.writeFile(temporary, text, { flag: 'wx', flush: true });
      await fs.promises.rename(temporary, join(this.path, name));
    } finally {
      await fs.promises.rm(temporary, { force: true });
    }
  }
}

function findRealPath(path: string): string {
  return fs.existsSync(path) ? fs.realpathSync(path) : join(findRealPath(dirname(path)), basename(path));
}
