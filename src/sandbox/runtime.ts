import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Lifetime } from '../workspace/lifetime.js';
import type { Lease } from '../workspace/state/lease.js';

/**
 * The files that every cell of an executor shares and can only read: runners, launchers, filters. They lie in the state
 * folder, where a cleaner or a slip can get at them, so each is looked at again whenever it is needed.
 */
export class Runtime {
  readonly folder: string;
  readonly device: number;
  private readonly stamps = new Map<string, string | undefined>();
  private readonly made = new Map<string, Promise<unknown>>();

  constructor(
    readonly lease: Lease,
    readonly lifetime: Lifetime,
  ) {
    this.folder = lease.name('runtime');
    fs.mkdirSync(this.folder);
    this.device = fs.statSync(this.folder).dev;
  }

  /** Whether a file is as it was when it was installed or adopted. */
  has(name: string): boolean {
    const known = this.stamps.get(name);
    return known !== undefined && known === this.stamp(name);
  }

  /** Writes each file that is not there as it was written. */
  install(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      if (this.has(name)) continue;
      const file = join(this.folder, name);
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.rmSync(file, { recursive: true, force: true });
      fs.writeFileSync(file, content, { flag: 'wx' });
      this.stamps.set(name, this.stamp(name));
    }
  }

  /** Moves in a folder that was made elsewhere. */
  adopt(source: string, name: string): void {
    fs.renameSync(source, join(this.folder, name));
    for (const inner of fs.readdirSync(join(this.folder, name), { recursive: true, encoding: 'utf8' })) {
      const stamp = this.stamp(`${name}/${inner}`);
      if (stamp) this.stamps.set(`${name}/${inner}`, stamp);
    }
  }

  /** Removes an adopted folder unless all of its files are as they were. */
  dropIfDamaged(name: string): void {
    const files = [...this.stamps.keys()].filter((each) => each.startsWith(`${name}/`));
    if (files.length > 0 && files.every((each) => this.has(each))) return;
    fs.rmSync(join(this.folder, name), { recursive: true, force: true });
    for (const each of files) this.stamps.delete(each);
  }

  /** Makes something once for as long as the runtime lasts. A failure is not remembered. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    const known = (this.made.get(key) as Promise<T> | undefined) ?? make();
    this.made.set(key, known);
    known.catch(() => this.forget(key));
    return known;
  }

  forget(key: string): void {
    this.made.delete(key);
  }

  /** A new cell's folder, as `Policy.folder` describes it. */
  createCellFolder(): string {
    const folder = this.lease.name('cell');
    for (const part of ['', 'job', 'scratch', 'scratch/home', 'scratch/tmp']) fs.mkdirSync(join(folder, part), 0o700);
    return folder;
  }

  private stamp(name: string): string | undefined {
    const stats = fs.lstatSync(`${this.folder}/${name}`, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : undefined;
  }
}
