// An artifact is one file, named after its id: a line of JSON, then the text.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { hasCode } from '../../base/errors.js';
import { writeAtomically } from '../../files/write-atomically.js';
import { InlineToolError } from '../../index.js';

const VERSION = 1;
const ID = /^art_[0-9a-f]{32}$/;
const MAX_HEADER_BYTES = 8192;

const headerSchema = z.object({
  version: z.literal(VERSION),
  conversationId: z.string().optional(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
});

export type Header = z.output<typeof headerSchema>;

/** Synchronous, so that no write is still under way when a turn ends. Returns the id. */
export function writeArtifact(dir: string, header: Omit<Header, 'version'>, text: string): string {
  const id = `art_${randomBytes(16).toString('hex')}`;
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeAtomically(join(dir, `${id}.txt`), `${JSON.stringify({ version: VERSION, ...header })}\n${text}`, {
    mode: 0o600,
  });
  return id;
}

/** Undefined unless the id is one that a store makes, and names a regular file. This is where an id becomes a path. */
export async function readArtifact(
  dir: string,
  id: string,
  extent: 'header' | 'all',
): Promise<(Header & { file: string; size: number; text: string }) | undefined> {
  if (!ID.test(id)) return undefined;
  const file = join(dir, `${id}.txt`);
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const handle = await fs.promises.open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK).catch(unlessMissing);
  if (!handle) return undefined;
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) return undefined;
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(MAX_HEADER_BYTES), 0, MAX_HEADER_BYTES, 0);
    const start = buffer.subarray(0, bytesRead).indexOf('\n') + 1;
    const header = parseHeader(buffer.toString('utf8', 0, start), file);
    const text = extent === 'all' ? (await handle.readFile()).toString('utf8', start) : '';
    return { ...header, file, size: stats.size - start, text };
  } finally {
    await handle.close();
  }
}

export async function listIds(dir: string): Promise<string[]> {
  const names = (await fs.promises.readdir(dir).catch(unlessMissing)) ?? [];
  return names.flatMap((name) => (name.endsWith('.txt') ? [name.slice(0, -'.txt'.length)] : []));
}

function parseHeader(line: string, file: string): Header {
  let given: { version?: unknown } | null = null;
  try {
    // trim() also takes off a byte order mark.
    given = JSON.parse(line.trim()) as { version?: unknown } | null;
    return headerSchema.parse(given);
  } catch (cause) {
    const problem =
      typeof given?.version === 'number' && given.version > VERSION
        ? `has format version ${given.version}. Upgrade inline-tool-executor to read it`
        : 'is damaged: its first line is not a header. Delete it';
    throw new InlineToolError('invalid-file', `The artifact "${file}" ${problem}.`, { paths: [file], cause });
  }
}

function unlessMissing(error: unknown): undefined {
  if (hasCode(error, 'ENOENT', 'ELOOP')) return undefined;
  throw error;
}
