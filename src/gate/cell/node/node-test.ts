// Runs each file with Node's own runner. This is `node --test`, but that would read a file's name as a glob.
import fs from 'node:fs';
import { resolve } from 'node:path';
import { run } from 'node:test';
import { describe, send, start } from './events.js';
import { writeAll } from './write-all.js';

interface RunnerEvent {
  type: string;
  data: {
    name: string;
    nesting: number;
    message?: string;
    skip?: unknown;
    todo?: unknown;
    details?: { type?: string; error?: { failureType?: string; message?: string; cause?: unknown } };
  };
}

/** A failure that only follows from another, which is reported too. */
const FOLLOWING = ['subtestsFailed', 'cancelledByParent'];

async function main(): Promise<void> {
  const [orders = ''] = process.argv.slice(2);
  const root = process.cwd();
  process.setMaxListeners(0);
  const { files, options } = JSON.parse(fs.readFileSync(orders, 'utf8')) as Record<'files' | 'options', string[]>;
  // The project's options are for the tests' processes alone. Node 20 hands these on, and later ones take `execArgv`.
  process.execArgv.push(...options);
  for (const file of files) {
    await runFile(file, resolve(root, file), `${orders}.ending`, options);
  }
  send({ event: 'end' });
}

async function runFile(file: string, path: string, endingFile: string, execArgv: string[]): Promise<void> {
  fs.writeFileSync(endingFile, '');
  process.env.GATE_ENDING = endingFile;
  start(file, file, true);
  const titles: string[] = [];
  let [count, hasFailed] = [0, false];
  let crash: string | undefined;
  const settings = { files: [path], execArgv };
  for await (const { type, data } of run(settings) as AsyncIterable<RunnerEvent>) {
    if (['test:stdout', 'test:stderr'].includes(type)) writeAll(2, data.message ?? '');
    if (type === 'test:diagnostic' && /^(Error|Warning): /.test(data.message ?? ''))
      writeAll(2, `${data.message ?? ''}\n`);
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const error = data.details?.error;
    if (data.nesting === 0 && resolve(data.name) === path) {
      if (error && error.failureType !== 'subtestsFailed') crash = 'The file failed outside its tests.';
      continue;
    }
    const name = [...titles.slice(0, data.nesting), data.name].join(' > ');
    const isSuite = data.details?.type === 'suite';
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    // Node calls a test cancelled too when nothing is left that could end its wait.
    const follows = FOLLOWING.includes(error?.failureType ?? '') && !error?.message?.includes('still pending');
    if (isSuite && (!error || follows || isSkipped)) continue;
    count++;
    if (isSkipped || !error) send({ event: 'result', name, file, outcome: isSkipped ? 'skipped' : 'passed' });
    else {
      hasFailed = true;
      const failure = describe(error.cause ?? error);
      send({ event: 'result', name, file, outcome: 'failed', whole: isSuite, follows, ...failure });
    }
  }

  // The runner takes a process that exits with 0 for a pass, however early it does so.
  const ending = fs.readFileSync(endingFile, 'utf8');
  const early = 'The process exited before its work was done. Remove the call of process.exit().';
  const message = crash ?? (ending.includes('drained') ? undefined : early);
  if (message && !(hasFailed && ending.includes('drained')))
    send({ event: 'result', name: file, file, outcome: 'failed', whole: true, message });
  else if (count === 0 && ending.includes('asserts'))
    send({ event: 'result', name: file, file, outcome: 'passed', whole: true });
}

void main();
