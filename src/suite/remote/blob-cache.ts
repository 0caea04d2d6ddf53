import { hash } from 'node:crypto';
import type { Folder } from '../files/folder.js';
import { unpackFolder } from './archive.js';
import { MAX_PARCEL_BYTES } from './parcel.js';
import { type Plan, planSchema } from './protocol.js';
import type { Server } from './server.js';

export interface BlobCache {
  fetchPlan(sha256: string): Promise<Plan>;
  fetchFolder(sha256: string): Promise<Folder>;
}

/** Fetches content by its digest, and keeps about two runs' worth in memory. */
export function createBlobCache({ redis, keys }: Server): BlobCache {
  const kept = new Map<string, Promise<unknown>>();
  let keptBytes = 0;

  const download = async (sha256: string): Promise<Buffer> => {
    const key = keys.blob(sha256);
    if ((await redis.strlen(key)) > MAX_PARCEL_BYTES) throw new Error(`The content ${sha256} is over the size limit.`);
    const blob = await redis.getBuffer(key);
    if (!blob) throw new Error(`The server no longer has the content ${sha256}. Give it more memory, or run again.`);
    if (hash('sha256', blob) !== sha256) {
      // Left there, it would be taken for a good copy by every later run.
      await redis.del(key);
      throw new Error(`The content ${sha256} does not match its digest. Run the suite again.`);
    }
    keptBytes += blob.length;
    return blob;
  };
  const fetch = <T>(kind: string, sha256: string, parse: (blob: Buffer) => T): Promise<T> => {
    if (keptBytes > 2 * MAX_PARCEL_BYTES) {
      kept.clear();
      keptBytes = 0;
    }
    const key = `${kind}:${sha256}`;
    const content = (kept.get(key) as Promise<T> | undefined) ?? download(sha256).then(parse);
    kept.set(key, content);
    content.catch(() => kept.delete(key));
    return content;
  };
  return {
    fetchPlan: (sha256) => fetch('plan', sha256, (blob) => planSchema.parse(JSON.parse(blob.toString()))),
    fetchFolder: (sha256) => fetch('folder', sha256, unpackFolder),
  };
}
