import { createHash } from 'node:crypto';

const HEADER_BYTES = 12;
/** An entry starts with ten numbers from `stat`, of which only the mode is staged. */
const [MODE_AT, STAT_BYTES] = [24, 40];
const [HAS_MORE_FLAGS, NAME_LENGTH] = [0x4000, 0xfff];
/** SHA-1 and SHA-256. An index does not say which it uses. */
const ID_BYTES = [20, 32];

/**
 * A digest of what a git index stages, without the file times that `git status` refreshes. Undefined if the bytes are
 * no index of version 2 to 4, as gitformat-index(5) describes them.
 */
export function digestStaged(index: Buffer | undefined): string | undefined {
  if (!index) return createHash('sha256').digest('hex');
  if (index.length < HEADER_BYTES || index.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  for (const idBytes of ID_BYTES) {
    const digest = digestEntries(index, idBytes);
    if (digest) return digest;
  }
  return undefined;
}

function digestEntries(index: Buffer, idBytes: number): string | undefined {
  const sharesPrefixes = index.readUInt32BE(4) === 4;
  const hash = createHash('sha256');
  let [at, nameLength] = [HEADER_BYTES, 0];
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + STAT_BYTES + idBytes;
    if (flagsAt + 2 > index.length) return undefined;
    const flags = index.readUInt16BE(flagsAt);
    let nameAt = flagsAt + (flags & HAS_MORE_FLAGS ? 4 : 2);
    // Version 4 first says how much to cut from the name before, seven bits to a byte.
    let cut = sharesPrefixes ? -1 : nameLength;
    for (let hasMore = sharesPrefixes; hasMore; nameAt++) {
      const byte = index[nameAt] ?? 0;
      [cut, hasMore] = [(cut + 1) * 128 + (byte & 127), byte > 127];
    }
    const end = index.indexOf(0, nameAt);
    nameLength += end - nameAt - cut;
    if (end < 0 || nameLength < 1 || Math.min(nameLength, NAME_LENGTH) !== (flags & NAME_LENGTH)) return undefined;
    hash.update(index.subarray(at + MODE_AT, at + MODE_AT + 4)).update(index.subarray(at + STAT_BYTES, end + 1));
    at = sharesPrefixes ? end + 1 : at + ((end - at + 8) & ~7);
  }
  return hash.digest('hex');
}
