import fs from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { withPublicErrors } from '../base/errors.js';
import { writeDurably } from '../files/write-atomically.js';
import { InlineToolError } from '../index.js';
import { MIB } from '../skills/read-file.js';
import { compareText } from './digest.js';
import { messageOf, quote } from './excerpt.js';
import { findRunProblem, MAX_RECORD_BYTES, readRun } from './read-run.js';
import type { Run } from './run.js';
import { RUN_ID } from './run-schema.js';

/** A record in a store. One that cannot be read has a `problem` in place of its facts. */
export type StoredRun = { id: string; file: string } & (
  (Pick<Run, 'suite' | 'startedAt' | 'verdict'> & { problem?: undefined }) | { problem: string }
);

/** A folder of run records, one readable JSON file each. Any number of processes may share it. */
export class RunStore {
  private constructor(
    /** Absolute. */
    readonly dir: string,
  ) {}

  /** Makes the folder if it is missing. Default: `.assay/runs`. */
  static async open(dir = '.assay/runs'): Promise<RunStore> {
    try {
      await fs.mkdir(dir, { recursive: true });
    } catch (error) {
      const message = `Cannot keep runs in ${quote(dir)} (${messageOf(error)}). Give a folder that can be made.`;
      throw new InlineToolError('invalid-option', message, { cause: error });
    }
    return new RunStore(resolve(dir));
  }

  /** Writes `<id>.json` in one step, and returns its path. */
  save(run: Run): Promise<string> {
    return withPublicErrors(async () => {
      const problem = findRunProblem(run);
      if (problem) throw new InlineToolError('invalid-option', problem);
      const json = `${JSON.stringify(run, null, 2)}\n`;
      if (Buffer.byteLength(json) > MAX_RECORD_BYTES) {
        throw new InlineToolError(
          'limit',
          `The record is over the limit of ${MAX_RECORD_BYTES / MIB} MiB. Split the suite.`,
        );
      }
      const file = this.locate(run.id);
      await writeDurably(file, json);
      return file;
    });
  }

  /** Throws `not-found`, or `invalid-file` for a record that is damaged or of a newer version. */
  load(id: string): Promise<Run> {
    return withPublicErrors(async () => readRun(this.locate(id)));
  }

  /** Oldest first. */
  list(): Promise<StoredRun[]> {
    return withPublicErrors(async () => {
      const stored: StoredRun[] = [];
      for (const id of await this.listIds()) {
        const facts = await this.load(id).then(
          ({ suite, startedAt, verdict }) => ({ suite, startedAt, verdict }),
          (error: unknown) => ({ problem: messageOf(error) }),
        );
        stored.push({ id, file: this.locate(id), ...facts });
      }
      return stored;
    });
  }

  /** @internal Oldest first, as an id starts with its time. */
  async listIds(): Promise<string[]> {
    const ids = (await fs.readdir(this.dir)).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);
    return ids.filter((id) => RUN_ID.test(id)).sort(compareText);
  }

  private locate(id: string): string {
    if (typeof id === 'string' && RUN_ID.test(id)) return join(this.dir, `${id}.json`);
    throw new InlineToolError('not-found', `${quote(id)} is not the id of a run. list() gives the ids.`);
  }
}
