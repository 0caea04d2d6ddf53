import { hash } from 'node:crypto';
import type { Display, FileChange } from '../index.js';

const MAX_IMAGES = 4;
/** For all images of one call. As base64 it is just under 5 MB, the most that some models take for one. */
const MAX_BYTES = 3.5 * 2 ** 20;
/** A long figure can pass what Anthropic's models take, and still be small as a PNG. */
const MAX_PNG_PIXELS = 8000;
const RULE = `A call shows up to ${MAX_IMAGES} valid PNG, JPEG, GIF or WebP images, of 3.5 MiB in all and ${MAX_PNG_PIXELS} pixels a side.`;

/** The formats that models read, by their first bytes: one image of the wrong type fails a whole request. */
const SIGNATURES = {
  'image/png': /^89504e470d0a1a0a.{32}/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

export interface Image {
  mediaType: string;
  /** In base64. */
  data: string;
  /** Absent for a display. */
  path?: string;
}

/** The images that a call displayed, then those that it wrote, as far as a model can take them. */
export async function collectImages(
  displays: Display[],
  written: FileChange[],
  read: (path: string) => Promise<Buffer>,
): Promise<{ images: Image[]; notices: string[] }> {
  const drawn = displays.flatMap(({ png, jpeg }) => png ?? jpeg ?? []);
  const files = written.filter(
    ({ path, kind, type }) => type === 'file' && kind !== 'deleted' && /\.(png|jpe?g|gif|webp)$/i.test(path),
  );
  const images: Image[] = [];
  let [tried, room] = [0, MAX_BYTES];
  const add = (bytes: Buffer, path?: string): void => {
    const mediaType = findMediaType(bytes);
    if (!mediaType || bytes.length > room || images.length === MAX_IMAGES) return;
    images.push({ mediaType, data: bytes.toString('base64'), ...(path && { path }) });
    room -= bytes.length;
  };
  for (const data of drawn) add(Buffer.from(data, 'base64'));
  for (const { path, size = Infinity, sha256 } of files) {
    if (size > room || images.length === MAX_IMAGES || ++tried > 4 * MAX_IMAGES) continue;
    // Another call may have replaced or removed the file by now.
    const bytes = await read(path).catch(() => undefined);
    if (bytes && hash('sha256', bytes) === sha256) add(bytes, path);
  }
  const leftOut = drawn.length + files.length - images.length;
  return { images, notices: leftOut > 0 ? [`Images not shown: ${leftOut}. ${RULE}`] : [] };
}

function findMediaType(bytes: Buffer): string | undefined {
  const [type] = Object.entries(SIGNATURES).find(([, start]) => start.test(bytes.toString('hex', 0, 24))) ?? [];
  const isTooLarge = type === 'image/png' && Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) > MAX_PNG_PIXELS;
  return isTooLarge ? undefined : type;
}
