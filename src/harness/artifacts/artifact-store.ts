import fs from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { parseOptions } from '../../base/parse-options.js';
import { InlineToolError } from '../../index.js';
import { describeThrown } from '../text.js';
import { type Header, listIds, readArtifact, writeArtifact } from './artifact-file.js';

const HOUR_MS = 3_600_000;
const SWEEP_EVERY_MS = 60_000;

/** @internal */
export const conversationIdSchema = z.string().min(1).max(1000);

const optionsSchema = z.strictObject({
  dir: z.string().min(1),
  ttlMs: z
    .number()
    .positive()
    .max(100 * 365 * 24 * HOUR_MS)
    .default(HOUR_MS),
});

/** Keeps tools' long output on disk for a while. Several stores and processes can share a folder. */
export class ArtifactStore {
  readonly #dir: string;
  readonly #ttlMs: number;
  #sweptAt = performance.now();

  private constructor(dir: string, ttlMs: number) {
    this.#dir = dir;
    this.#ttlMs = ttlMs;
  }

  /** Makes the folder if it is missing, and removes what has expired. `ttlMs` is an hour by default. */
  static async open(options: { dir: string; ttlMs?: number }): Promise<ArtifactStore> {
    const { dir, ttlMs } = parseOptions(optionsSchema, options, 'ArtifactStore.open');
    const store = new ArtifactStore(resolve(dir), ttlMs);
    try {
      fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
      fs.accessSync(dir, fs.constants.R_OK | fs.constants.W_OK);
    } catch (cause) {
      const message = `Cannot keep artifacts in "${dir}" (${describeThrown(cause)}). Give a directory that the host can write.`;
      throw new InlineToolError('invalid-option', message, { paths: [dir], cause });
    }
    await store.removeExpired();
    return store;
  }

  /** Returns the new artifact's id. Once a minute at most, it also starts to remove what has expired. */
  save(text: string, options: { conversationId?: string } = {}): Promise<string> {
    return this.#guard(() => {
      const schema = z.strictObject({ text: z.string(), conversationId: conversationIdSchema.optional() });
      const { conversationId } = parseOptions(schema, { ...options, text }, 'save');
      if (performance.now() - this.#sweptAt > SWEEP_EVERY_MS) this.removeExpired().catch(() => undefined);
      const now = Date.now();
      const times = { createdAt: new Date(now).toISOString(), expiresAt: new Date(now + this.#ttlMs).toISOString() };
      return writeArtifact(this.#dir, { conversationId, ...times }, text);
    });
  }

  /** Undefined for an id that is unknown or has expired. */
  read(id: string): Promise<{ text: string; conversationId?: string; expiresAt: string } | undefined> {
    return this.#guard(async () => {
      const found = await readArtifact(this.#dir, id, 'all');
      if (!found) return undefined;
      const { text, conversationId, expiresAt, file } = found;
      if (!hasExpired(found)) return { text, conversationId, expiresAt };
      await fs.promises.rm(file, { force: true });
      return undefined;
    });
  }

  /** Returns how many artifacts it removed. */
  async removeConversation(conversationId: string): Promise<number> {
    parseOptions(z.object({ conversationId: conversationIdSchema }), { conversationId }, 'removeConversation');
    return this.#remove((header) => header.conversationId === conversationId);
  }

  /** Returns how many artifacts it removed. */
  removeExpired(): Promise<number> {
    this.#sweptAt = performance.now();
    return this.#remove(hasExpired);
  }

  /** The artifacts on disk, expired or not, and the size of their text. */
  stats(): Promise<{ count: number; totalBytes: number }> {
    return this.#guard(async () => {
      const all = await this.#list();
      return { count: all.length, totalBytes: all.reduce((sum, { size }) => sum + size, 0) };
    });
  }

  #remove(isDoomed: (header: Header) => boolean): Promise<number> {
    return this.#guard(async () => {
      const doomed = (await this.#list()).filter(isDoomed);
      for (const { file } of doomed) await fs.promises.rm(file, { force: true });
      return doomed.length;
    });
  }

  /** Passes over what it does not understand, which may be someone else's file or a later version's. */
  async #list(): Promise<(Header & { file: string; size: number })[]> {
    const all = [];
    for (const id of await listIds(this.#dir)) {
      try {
        const found = await readArtifact(this.#dir, id, 'header');
        if (found) all.push(found);
      } catch (error) {
        if (!(error instanceof InlineToolError) && (error as { code?: unknown }).code !== 'EACCES') throw error;
      }
    }
    return all;
  }

  async #guard<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (cause) {
      if (cause instanceof InlineToolError) throw cause;
      const message = `The artifact store failed (${describeThrown(cause)}). Check the rights and free space of "${this.#dir}".`;
      throw new InlineToolError('internal', message, { paths: [this.#dir], cause });
    }
  }
}

function hasExpired({ expiresAt }: Header): boolean {
  return Date.parse(expiresAt) <= Date.now();
}
