import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Lifetime } from '../workspace/lifetime.js';
import type { Lease } from '../workspace/state/lease.js';

/** The files that every cell of an executor shares and can only read: runners, launchers, filters. */
export class Runtime {
  readonly folder: string;
  private readonly written = new Set<string>();
  private readonly made = new Map<string, Promise<unknown>>();

  constructor(
    readonly lease: Lease,
    readonly lifetime: Lifetime,
  ) {
    this.folder = lease.name('runtime');
    fs.mkdirSync(this.folder);
  }

  has(name: string): boolean {
    return this.written.has(name);
  }

  /** Writes each file on first need. */
  install(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      if (this.written.has(name)) continue;
      fs.mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      fs.writeFileSync(join(this.folder, name), content);
      this.written.add(name);
    }
  }

  /** Makes something once for as long as the runtime lasts. A failure is not remembered. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    const known = (this.made.get(key) as Promise<T> | undefined) ?? make();
    this.made.set(key, known);
    known.catch(() => this.made.delete(key));
    return known;
  }

  /** A new cell's folder, as `Policy.folder` describes it. */
  createCellFolder(): string {
    const folder = this.lease.name('cell');
    for (const part of ['', 'job', 'scratch', 'scratch/home', 'scratch/tmp']) fs.mkdirSync(join(folder, part), 0o700);
    return folder;
  }
}
