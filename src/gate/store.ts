import { join, relative, resolve } from 'node:path';
import { DiskTree } from '../files/disk-tree.js';
import type { Entry } from '../files/entry.js';
import { readBytes } from '../files/file-bytes.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import { resolveInside } from '../files/resolve-inside.js';
import { createFinder } from '../files/tree.js';
import { writeDurably } from '../files/write-atomically.js';
import type { SkillContext } from '../index.js';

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
    await writeDurably(join(this.path, name), text);
  }
}
