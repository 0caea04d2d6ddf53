import type { Lifetime } from '../../base/lifetime.js';
import { encodePath } from '../../files/paths.js';
import { PythonHelper } from '../helper/python-helper.js';

const ANSWER_MS = 10_000;

/** The Python process that runs `helper/writers.py`. Starting it costs more than a warm call, so all share one. */
class WriterHelper {
  private readonly users = new WeakSet<Lifetime>();
  private userCount = 0;
  private readonly helper = new PythonHelper('writers.py', ANSWER_MS);

  /** Once started, the helper stays until each lifetime that was named here has ended. */
  keepFor(lifetime: Lifetime): void {
    if (this.users.has(lifetime)) return;
    this.users.add(lifetime);
    this.userCount++;
    lifetime.onEnd(() => --this.userCount === 0 && this.helper.stop());
  }

  start(sandboxDir: string): void {
    this.helper.start(sandboxDir);
  }

  /** One letter for each file, or none at all if the helper cannot run. */
  ask(files: string[], sandboxDir: string): Promise<string> {
    return this.helper.ask(files.map((file) => Buffer.from(encodePath(file)).toString('hex')).join(' '), sandboxDir);
  }
}

export const writerHelper = new WriterHelper();
