// A mocha reporter. The built-in JSON one shares the tests' stdout, and says nothing until the end.
import type { EventEmitter } from 'node:events';
import { relative } from 'node:path';
import { describe, send, start } from './events.js';

interface Runnable {
  type: 'test' | 'hook';
  file?: string;
  parent?: { file?: string };
  titlePath(): string[];
}

export function report(runner: EventEmitter): void {
  const root = process.cwd();
  const identify = (test: Runnable): { name: string; file: string } => ({
    name: test.titlePath().join(' > '),
    file: relative(root, test.file ?? test.parent?.file ?? root),
  });
  for (const event of ['test', 'hook']) {
    runner.on(event, (test: Runnable) => {
      const { name, file } = identify(test);
      if (event === 'test' || name.includes(' all" hook')) start(name, file, event === 'hook');
    });
  }
  runner.on('pass', (test: Runnable) => send({ event: 'result', ...identify(test), outcome: 'passed' }));
  runner.on('pending', (test: Runnable) => send({ event: 'result', ...identify(test), outcome: 'skipped' }));
  runner.on('fail', (test: Runnable, error: unknown) =>
    send({ event: 'result', ...identify(test), outcome: 'failed', whole: test.type !== 'test', ...describe(error) }),
  );
  runner.on('end', () => send({ event: 'end' }));
}
