/** What a path is, as a journal keeps it. */
export interface Content {
  /** A FIFO, a socket, a device or an overlay's whiteout is `special`. None is ever opened or committed. */
  type: 'file' | 'directory' | 'symlink' | 'special';
  mode: number;
  uid: number;
  gid: number;
  size: number;
  mtimeMs: number;
  /** Of a file that has been read. */
  sha256?: string;
  /** Of a link. */
  target?: string;
}

/** Tells one state of a file from the next without reading it: no program can set `ctime` back. */
export interface Version {
  ino: number;
  ctimeMs: number;
}

export interface Entry extends Content, Version {
  birthtimeMs: number;
  nlink: number;
}

export function isSameVersion(left: Content & Partial<Version>, right: Content & Partial<Version>): boolean {
  return (
    left.ino === right.ino &&
    left.ctimeMs === right.ctimeMs &&
    left.mtimeMs === right.mtimeMs &&
    left.size === right.size
  );
}

/** Near enough, since a copy's time went through a floating-point number of seconds. */
export function isSameTime(left: Content, right: Content): boolean {
  return Math.abs(left.mtimeMs - right.mtimeMs) <= 0.01;
}

/** A time as `utimes` wants it. That takes a negative number of seconds to mean "now", but not an early Date. */
export function toFileTime(mtimeMs: number): Date | number {
  return mtimeMs < 0 ? new Date(mtimeMs) : mtimeMs / 1000;
}

/** The number of a removed inode is given out again. */
export function isSameInode(left: Entry, right: Entry): boolean {
  return left.ino === right.ino && left.birthtimeMs === right.birthtimeMs;
}

/** Whether two states differ in nothing that is tracked. Files whose bytes have not been read count as different. */
export function isSameContent(left: Content, right: Content): boolean {
  if (left.type !== right.type) return false;
  if (left.type === 'symlink') return left.target === right.target;
  if (left.type === 'directory') return left.mode === right.mode;
  return (left.mode & 0o777) === (right.mode & 0o777) && left.sha256 !== undefined && left.sha256 === right.sha256;
}

export function isDirectory(content: Content | undefined): boolean {
  return content?.type === 'directory';
}
