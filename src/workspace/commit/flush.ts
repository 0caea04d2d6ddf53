import fs from 'node:fs';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { hasCode } from '../../base/errors.js';
import { withAccess } from '../../files/owner-access.js';
import { encodePath } from '../../files/paths.js';

/** Syncs that overlap share a write of the disk's journal. One thread of Node's four stays free for the host. */
const AT_ONCE = 3;

/** Resolves when the disk has these files or folders. */
export async function flush(files: string[]): Promise<void> {
  const limit = pLimit(AT_ONCE);
  for (const outcome of await Promise.allSettled(files.map((file) => limit(flushOne, file)))) {
    // Some file systems cannot sync, or cannot sync a folder.
    if (outcome.status === 'rejected' && !hasCode(outcome.reason, 'EINVAL', 'ENOTSUP')) throw outcome.reason;
  }
}

async function flushOne(file: string): Promise<void> {
  const fd = withAccess([file], () => fs.openSync(encodePath(file), 'r'));
  try {
    await promisify(fs.fsync)(fd);
  } finally {
    fs.closeSync(fd);
  }
}
