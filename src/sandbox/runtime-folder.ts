import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Lifetime } from '../base/lifetime.js';
import { remember } from '../base/remember.js';
import type { Lease } from '../state/lease.js';

/**
 * The files that every cell of an executor shares and can only read: runners, launchers, filters. They lie in the state
 * folder, where a cleaner or a slip can get at them, so each is looked at again whenever it is needed.
 */
export class RuntimeFolder {
  readonly folder: string;
  readonly device: number;
  private readonly stamps = new Map<string, string | undefined>();
  private readonly contents = new Map<string, string | Uint8Array>();
  private repairs = 0;
  private readonly made = new Map<string, Promise<unknown>>();

  constructor(
    readonly lease: Lease,
    readonly lifetime: Lifetime,
    /** Whether a process may stay from one call to the next. */
    readonly keepsProcesses: boolean,
  ) {
    this.folder = lease.name('runtime');
    fs.mkdirSync(this.folder);
    this.device = fs.statSync(this.folder).dev;
  }

  /** Whether a file has been installed. `provide` keeps it whole from then on. */
  knows(name: string): boolean {
    return this.contents.has(name);
  }

  /** Whether a file is as it was when it was installed or adopted. */
  private has(name: string): boolean {
    const known = this.stamps.get(name);
    return known !== undefined && known === this.stamp(name);
  }

  /** Writes each file that is not there as it was written. */
  install(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      if (this.has(name)) continue;
      if (this.stamps.has(name)) this.repairs++;
      this.contents.set(name, content);
      const file = join(this.folder, name);
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.rmSync(file, { recursive: true, force: true });
      fs.writeFileSync(file, content, { flag: 'wx', mode: name.startsWith('bin/') ? 0o755 : 0o666 });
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

  /**
   * Installs these files, writes again any other that is damaged, and removes a damaged folder that was adopted.
   * Returns a number that changes with each repair, since a cell that started before one may have loaded the damage.
   */
  provide(files: Record<string, string>): number {
    this.install(files);
    for (const name of this.stamps.keys()) {
      if (name in files || this.has(name)) continue;
      const content = this.contents.get(name);
      if (content === undefined) this.disown(name.slice(0, name.indexOf('/')));
      else this.install({ [name]: content });
    }
    return this.repairs;
  }

  /** Makes something once for as long as the runtime lasts. A failure is not remembered. */
  once<T>(key: string, make: () => Promise<T>): Promise<T> {
    return remember(this.made, key, make) as Promise<T>;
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

  private disown(folder: string): void {
    fs.rmSync(join(this.folder, folder), { recursive: true, force: true });
    for (const name of this.stamps.keys()) if (name.startsWith(`${folder}/`)) this.stamps.delete(name);
    this.repairs++;
  }

  private stamp(name: string): string | undefined {
    const stats = fs.lstatSync(`${this.folder}/${name}`, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : undefined;
  }
}
