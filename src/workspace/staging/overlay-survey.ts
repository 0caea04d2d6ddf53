import fs from 'node:fs';
import { DiskTree } from '../../files/disk-tree.js';
import { encodePath, isInside } from '../../files/paths.js';
import { walk } from '../../files/tree.js';

/** Local file systems whose times run on this kernel's clock, which is how an overlay's conflicts are found. */
const FILE_SYSTEMS = new Map([
  [0xef53, 'ext4'],
  [0x58465342, 'xfs'],
  [0x9123683e, 'btrfs'],
  [0xf2f52010, 'f2fs'],
  [0x01021994, 'tmpfs'],
  [0x794c7630, 'overlayfs'],
]);

/** An overlay shows a mount inside its lower folder as empty. Cheap enough to ask before every call. */
export function findMountObstacle(sandboxDir: string): string | undefined {
  const table = fs.readFileSync('/proc/self/mountinfo', 'utf8');
  // The table spells white space and backslashes in octal.
  if (!/[\s\\]|^\/$/.test(sandboxDir) && !table.includes(` ${sandboxDir}/`)) return undefined;
  for (const line of table.split('\n')) {
    const mount = line
      .split(' ')[4]
      ?.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
    if (mount && mount !== sandboxDir && isInside(mount, sandboxDir)) return `something is mounted at "${mount}"`;
  }
  return undefined;
}

/** A cell knows one user and one group, and cannot copy up a file of any other. This takes one walk. */
export async function findTreeObstacle(sandboxDir: string): Promise<string | undefined> {
  if (!isOnLocalFileSystem(sandboxDir)) {
    return `its file system is none of ${[...FILE_SYSTEMS.values()].join(', ')}`;
  }
  let foreign = isOwn(fs.statSync(sandboxDir)) ? undefined : '.';
  if (!foreign) {
    await walk(new DiskTree(sandboxDir), '', (path, entry) => {
      if (!isOwn(entry)) foreign ??= path;
      return foreign === undefined;
    });
  }
  return foreign && `${JSON.stringify(foreign)} belongs to another user or group`;
}

export function isOnLocalFileSystem(path: string): boolean {
  return FILE_SYSTEMS.has(fs.statfsSync(encodePath(path)).type >>> 0);
}

export function isOnTmpfs(path: string): boolean {
  return FILE_SYSTEMS.get(fs.statfsSync(encodePath(path)).type >>> 0) === 'tmpfs';
}

export function isOwn({ uid, gid }: { uid: number; gid: number }): boolean {
  return uid === process.geteuid?.() && gid === process.getegid?.();
}
