import { hash } from 'node:crypto';
import fs from 'node:fs';
import { z } from 'zod';
import { DiskTree } from '../../files/disk-tree.js';
import { InlineToolError } from '../../index.js';
import { describeIssues } from '../describe-issues.js';
import { Listing } from '../project/digest.js';
import { openLayer } from '../run/scratch-copy.js';

/** Ties a verdict to the calls that ran the tests, and to the bytes that they ran on. Plain JSON. */
export interface PromotionRecord {
  version: 1;
  role: 'unit_test_runner';
  /** The ids of the executor's calls, one for each language, as `context.tracker.records` has them. */
  callIds: string[];
  createdAt: string;
  status: 'pass' | 'fail';
  /** `selected` if the `files` option chose the tests. */
  suite: 'all' | 'selected';
  tests: { total: number; passed: number; failed: number; skipped: number };
  treeSha256: string;
  /** A relative path lies in the tree. */
  layers: { path: string; language: string; sha256: string }[];
  /** Present if records are saved in the tree, whose digest then leaves them out. */
  recordDir?: string;
  /** Of the fields above. It shows an edit, but is no signature. */
  sha256: string;
}

const digest = z.string().regex(/^[\da-f]{64}$/, 'must be a SHA-256 digest');
const amount = z.int().nonnegative();
/** Parsing also puts the fields in this order, which the record's own digest depends on. */
const fieldsSchema = z.object({
  version: z.literal(1, 'must be 1; a later version needs a later release of this package'),
  role: z.literal('unit_test_runner'),
  callIds: z.array(z.string()),
  createdAt: z.string(),
  status: z.enum(['pass', 'fail']),
  suite: z.enum(['all', 'selected']),
  tests: z.object({ total: amount, passed: amount, failed: amount, skipped: amount }),
  treeSha256: digest,
  layers: z.array(z.object({ path: z.string().min(1), language: z.string(), sha256: digest })),
  recordDir: z.string().optional(),
});

/**
 * Whether a folder, and the record's layers, still hold the bytes that were tested. It says nothing of the verdict:
 * check `record.status` too.
 */
export async function verifyRecord(record: PromotionRecord, dir: string): Promise<boolean> {
  const parsed = fieldsSchema.extend({ sha256: digest }).safeParse(record);
  if (!parsed.success) {
    throw new InlineToolError(
      'invalid-option',
      `This is no promotion record. ${describeIssues('record', parsed.error)}`,
    );
  }
  if (!isFolder(dir))
    throw new InlineToolError('not-found', `Cannot verify "${dir}": it is not a folder.`, { paths: [dir] });
  if (sealRecord(parsed.data).sha256 !== parsed.data.sha256) return false;
  const tree = new DiskTree(fs.realpathSync(dir), false);
  if ((await (await Listing.take(tree, '', record.recordDir)).digest()) !== record.treeSha256) return false;
  for (const layer of record.layers) {
    const { tree: own, folder } = openLayer(tree, layer);
    if ((await (await Listing.take(own, folder)).digest()) !== layer.sha256) return false;
  }
  return true;
}

/** @internal */
export function sealRecord(given: Omit<PromotionRecord, 'sha256'>): PromotionRecord {
  const json = JSON.stringify(fieldsSchema.parse(given));
  return { ...(JSON.parse(json) as typeof given), sha256: hash('sha256', json) };
}

function isFolder(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory();
}
