import fs from 'node:fs';
import { z } from 'zod';
import { InlineToolError } from '../../base/errors.js';
import type { Change } from '../../files/change-set.js';
import type { Content } from '../../files/entry.js';
import { isTreePath } from '../../files/paths.js';
import type { CallSummary } from '../invocation.js';

/** A change to the format needs a new version, a reader for the old one and a sample in `features/samples`. */
export const JOURNAL_VERSION = 1;

/** One commit, as the journal keeps it. `docs/journal.md` describes the format. */
export interface CommitRecord {
  version: typeof JOURNAL_VERSION;
  /** Names the commit's temporary files. */
  token: string;
  /** Absent for the host's own write, which leaves no history. */
  call?: CallSummary;
  sequence: number;
  changes: RecordedChange[];
  /** Folders on the way whose modes shut their owner out, and which a commit opens for a moment. */
  closedFolders: { path: string; mode: number }[];
}

export interface RecordedChange extends Pick<Change, 'path' | 'hidden'> {
  before?: Content;
  after?: Content;
  /** The sandbox's folder that holds this change's temporary files, where the journal cannot. */
  beside?: string;
}

export function toContent({ type, mode, uid, gid, size, mtimeMs, sha256, target }: Content): Content {
  return { type, mode, uid, gid, size, mtimeMs, sha256, target };
}

export function readRecord(file: string): CommitRecord {
  return parseRecord(file, fs.readFileSync(file, 'utf8'));
}

/** Undefined for a record that is gone, or is as a power cut leaves a file: empty, cut short, or with zeros in it. */
export function readRecordUnlessLost(file: string): CommitRecord | undefined {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const text = fs.readFileSync(file, 'utf8');
  try {
    return parseRecord(file, text);
  } catch (error) {
    if (isTorn(text)) return undefined;
    throw error;
  }
}

function isTorn(text: string): boolean {
  const bare = text.replace(/"(?:[^"\\]|\\.)*"?/g, '');
  return text.trim() === '' || text.includes('\0\0\0\0') || bare.split('{').length > bare.split('}').length;
}

/** Paths are checked again here, since whatever a record says will be done to the sandbox. */
function parseRecord(file: string, text: string): CommitRecord {
  const refuse = (problem: string): InlineToolError =>
    new InlineToolError('invalid-file', `The journal file "${file}" ${problem}`, { paths: [file] });
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw refuse('is damaged: it is not JSON. Restore it, or move it away to go on without it.');
  }
  const version = (json as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > JOURNAL_VERSION) {
    throw refuse(
      `has version ${version}, and this release reads up to ${JOURNAL_VERSION}. Upgrade inline-tool-executor.`,
    );
  }
  const parsed = recordSchema.safeParse(json);
  if (parsed.success) return parsed.data as CommitRecord;
  const at = parsed.error.issues[0]?.path.join('.') ?? '';
  throw refuse(`is damaged at "${at}". Restore it, or move it away to go on without it.`);
}

const treePath = z.string().refine(isTreePath);
const folderPath = z.union([z.literal(''), treePath]);
const mode = z.int().min(0).max(0o7777);

const contentSchema = z.object({
  type: z.enum(['file', 'directory', 'symlink']),
  mode,
  uid: z.int(),
  gid: z.int(),
  size: z.int(),
  mtimeMs: z.number(),
  sha256: z.string().optional(),
  target: z.string().optional(),
});

const recordSchema = z.object({
  version: z.literal(JOURNAL_VERSION),
  token: z.string().regex(/^[0-9a-f]+$/),
  call: z
    .object({
      id: z.string().regex(/^[\w-]+$/),
      toolName: z.string(),
      codeSha256: z.string().optional(),
      startedAt: z.string(),
      durationMs: z.number(),
      success: z.boolean(),
      errorCode: z.string().optional(),
    })
    .optional(),
  sequence: z.int().positive(),
  changes: z.array(
    z.object({
      path: treePath,
      before: contentSchema.optional(),
      after: contentSchema.optional(),
      hidden: z.boolean().optional(),
      beside: folderPath.optional(),
    }),
  ),
  closedFolders: z.array(z.object({ path: folderPath, mode })),
});
