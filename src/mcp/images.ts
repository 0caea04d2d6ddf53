import { hash } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Draft, FileChange, SkillContext } from '../index.js';

const MAX_IMAGES = 4;
/** For all images of one call. As base64 it is just under 5 MB, the most that some models take for one. */
const MAX_BYTES = 3.5 * 2 ** 20;

/** The formats that models read, by their first bytes: one image of the wrong type fails a whole request. */
const SIGNATURES = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

/** The images that a call wrote, each after a line with its path. */
export async function attachImages(
  context: SkillContext | Draft,
  kept: FileChange[],
): Promise<CallToolResult['content']> {
  const images = kept.filter(
    ({ path, kind, type }) => type === 'file' && kind !== 'deleted' && /\.(png|jpe?g|gif|webp)$/i.test(path),
  );
  const content: CallToolResult['content'] = [];
  let [tried, shown, room] = [0, 0, MAX_BYTES];
  for (const { path, size = Infinity, sha256 } of images) {
    if (size > room || shown === MAX_IMAGES || ++tried > 4 * MAX_IMAGES) continue;
    // Another call may have replaced or removed the file by now.
    const bytes = await context.read(path).catch(() => undefined);
    if (!bytes || hash('sha256', bytes) !== sha256) continue;
    const [mimeType] = Object.entries(SIGNATURES).find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
    if (!mimeType) continue;
    content.push(
      { type: 'text', text: `Image ${JSON.stringify(path)}:` },
      { type: 'image', mimeType, data: bytes.toString('base64') },
    );
    [shown, room] = [shown + 1, room - size];
  }
  if (shown === images.length) return content;
  const rule = `A call shows up to ${MAX_IMAGES} valid PNG, JPEG, GIF or WebP files, of 3.5 MiB in all.`;
  return [...content, { type: 'text', text: `Images not shown: ${images.length - shown}. ${rule}` }];
}
