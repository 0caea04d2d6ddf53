import fs from 'node:fs';

/** Linux's O_PATH, which needs no permission on the folder. */
const FLAGS = process.platform === 'linux' ? 0o10000000 : fs.constants.O_RDONLY;

/**
 * A cell holds on to the directory that it started on, whatever its path names later. An inode number alone cannot
 * tell the two apart, since a new directory may get the number of a removed one. That of an open one is not given out.
 */
export class Pin {
  private fd?: number;

  constructor(private readonly folder: string) {
    this.fd = fs.openSync(folder, FLAGS);
  }

  /** Whether the path still names the pinned directory. */
  holds(): boolean {
    const now = fs.lstatSync(this.folder, { throwIfNoEntry: false });
    const pinned = this.fd === undefined ? undefined : fs.fstatSync(this.fd);
    return now !== undefined && now.ino === pinned?.ino && now.dev === pinned.dev;
  }

  release(): void {
    if (this.fd !== undefined) fs.closeSync(this.fd);
    this.fd = undefined;
  }
}
