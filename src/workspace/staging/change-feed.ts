import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { decodeName, encodePath } from '../../files/paths.js';
import { PythonHelper } from '../helper/python-helper.js';
import { findMountObstacle, isOnLocalFileSystem } from './overlay-survey.js';

/** A path stands for all below it too, so the root is the answer whenever a feed is not sure. */
export const EVERYTHING: readonly string[] = [''];

const ANSWER_MS = 30_000;
/** Trying to watch a tree costs a listing of it, so a feed that fails twice running takes a rest. */
const MAX_FAILURES = 2;
const REST_MS = 60_000;

/** The process that serves the feeds of one executor. It starts with the first question. */
export function createFeedHelper(): PythonHelper {
  return new PythonHelper('feed.py', ANSWER_MS);
}

/** Tells which paths of a tree may have changed, in place of a walk. `helper/feed.py` has the other end. */
export class ChangeFeed {
  /** Set while the helper holds this feed and none of its answers has gone missing. */
  private id?: string;
  private failures = 0;
  private restsUntil = 0;

  constructor(
    private readonly helper: PythonHelper,
    private readonly kind: 'directory' | 'copy',
    private readonly sandboxDir: string,
  ) {}

  /** What may have changed since the last `take`. A change from here on is in the next. `root` is where the tree is now. */
  async take(root: string): Promise<readonly string[]> {
    const isRunning = this.id !== undefined;
    if (performance.now() < this.restsUntil || !(isRunning || raisesEvents(root))) return this.giveUp();
    const question = `take ${(this.id ??= randomUUID())} ${this.kind} ${Buffer.from(encodePath(root)).toString('hex')}`;
    const asking = this.helper.ask(question, this.sandboxDir).catch(() => '');
    // While the helper wakes. Nobody mounts anything in a copy.
    const isDeaf = isRunning && this.kind === 'directory' && !(await setImmediate(root).then(raisesEvents));
    const words = (await asking).split(' ');
    if (isDeaf) return this.giveUp();
    if (words.pop() === '.') {
      this.failures = 0;
      return words.map((word) => decodeName(Buffer.from(word.slice(1), 'hex')));
    }
    this.close();
    if (++this.failures >= MAX_FAILURES) this.restsUntil = performance.now() + REST_MS;
    return EVERYTHING;
  }

  /** A later `take` starts afresh. */
  close(): void {
    if (this.id) this.helper.ask(`drop ${this.id}`).catch(() => undefined);
    this.id = undefined;
  }

  private giveUp(): readonly string[] {
    this.close();
    return EVERYTHING;
  }
}

/** Another machine's changes raise none, and nor does mounting something. */
function raisesEvents(root: string): boolean {
  try {
    return process.platform === 'linux' && isOnLocalFileSystem(root) && findMountObstacle(root) === undefined;
  } catch {
    return false;
  }
}
