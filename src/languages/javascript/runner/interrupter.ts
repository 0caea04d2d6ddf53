// A thread of a session's Node. It ends a loop that never lets the main thread hear that its call is to stop.
import fs from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { UNWIND } from './terminate.js';

const POLL_MS = 50;
const ANSWER_MS = 100;

/** `answered` holds the last call that the main thread has stopped. */
const { stopFile, answered } = workerData as { stopFile: string; answered: Int32Array };
let last = 0;
parentPort?.postMessage(last);

setInterval(() => {
  const call = fs.existsSync(stopFile) ? Number(fs.readFileSync(stopFile, 'utf8')) : 0;
  if (call <= last) return;
  last = call;
  const before = Atomics.load(answered, 0);
  parentPort?.postMessage(call);
  if (Atomics.wait(answered, 0, before, ANSWER_MS) === 'timed-out') void terminate();
}, POLL_MS);

/** The heap stays as it is, and the event loop goes on. */
async function terminate(): Promise<void> {
  const session = new (await import('node:inspector')).Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: `globalThis[Symbol.for('${UNWIND}')]()` });
  session.post('Runtime.terminateExecution', () => session.disconnect());
}
