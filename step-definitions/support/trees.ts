import { createHash } from 'node:crypto';
import fs from 'node:fs';

export type Tree = Record<string, string>;

/** A folder's contents by path, read without the library. Names are in latin1, so any bytes compare. */
export function describeTree(root: string, { withTimes = false } = {}) {
  const tree: Tree = {};
  const visit = (path: string) => {
    const file = Buffer.concat([Buffer.from(root), Buffer.from(`/${path}`, 'latin1')]);
    const stats = fs.lstatSync(file);
    const mode = (stats.mode & 0o7777).toString(8) + (withTimes ? ` ${stats.mtimeMs}` : '');
    if (stats.isSymbolicLink()) tree[path] = `link ${fs.readlinkSync(file)}`;
    else if (stats.isFile())
      tree[path] = `file ${mode} ${createHash('sha256').update(fs.readFileSync(file)).digest('hex')}`;
    else if (!stats.isDirectory()) tree[path] = 'special';
    else {
      if (path) tree[path] = `folder ${mode}`;
      for (const name of fs.readdirSync(file, 'latin1')) visit(path ? `${path}/${name}` : name);
    }
  };
  if (fs.existsSync(root)) visit('');
  return tree;
}
