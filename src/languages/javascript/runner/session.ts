// A session's Node: one call after another, in one global scope.
import fs from 'node:fs';
import { setTimeout } from 'node:timers';
import { inspect } from 'node:util';
import { runInThisContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import type { SessionJob } from '../../language.js';
import { createHost, forgetHostCalls, HostError, listenForJobs, send, unbufferOutput } from './channel.js';
import { createDisplay } from './displays.js';
import { enterCall, type Gated, passGate } from './gate.js';
import { isTypeScript } from './imports.js';
import { loadTransform } from './lazy.js';
import { adaptRename } from './rename.js';
import { reportFailure } from './report.js';
import { countRequests, waitForRequests } from './requests.js';
import { createScope, readSource, runIn, wrap } from './scope.js';
import { enterJob } from './surroundings.js';
import { forgetHalfLoaded, terminate, unwind, UNWIND } from './terminate.js';
import { encodeValue } from './values.js';
import { declare, declared, given } from './variables.js';

interface Call extends Gated {
  job: SessionJob;
  /** How many were under way before it. */
  requests: number;
  leave?: () => void;
}

/** The last call that the host has stopped. */
const answered = new Int32Array(new SharedArrayBuffer(4));
let current: Call | undefined;

unbufferOutput();
adaptRename();
const interrupter = startInterrupter(process.argv[2] ?? '');
process.execArgv = [];
process.exit = (code) => {
  if (current) stop(current, toStatus(code));
  return terminate();
};
Object.assign(globalThis, { [Symbol.for(UNWIND)]: unwind });
process.on('uncaughtException', (error) => {
  if (process.listenerCount('uncaughtException') > 1) return;
  if (current && !current.isStopped) fail(current, error);
  else process.stderr.write(`${inspect(error)}\n`);
});
// From a microtask, so that cutting the code short does not leave the pipe's stream half way through a read.
listenForJobs((job) => void Promise.resolve({ job, requests: countRequests(), waiting: 0 }).then(take));
// A thread that is starting opens descriptors, and could take stdin's number.
void interrupter.then(() => send(`{"type":"up","runner":"javascript","after":0,"pids":[${process.pid}]}`));

async function take(call: Call): Promise<void> {
  const { job } = call;
  current = call;
  send(`{"type":"started","call":${job.call}}`);
  if (job.call === Atomics.load(answered, 0)) return stop(call, 1);
  try {
    process.exitCode = undefined;
    forgetHalfLoaded();
    call.leave = enterJob(job);
    const input: unknown = JSON.parse(fs.readFileSync(job.inputFile, 'utf8'));
    const host = createHost(job.functions, () => current !== undefined);
    Object.assign(globalThis, { input_data: input, host, HostError, display: createDisplay(job.display) });
    if (input !== null && declared.has('input_data')) runInThisContext('input_data = globalThis.input_data');
    const value = encodeValue(await run(call), 'value');
    const isQuiet = await waitForRequests(call.requests, () => call.isStopped === true);
    if (call.isStopped) return;
    send(`{"type":"value","value":${value}}`);
    end(call, toStatus(), isQuiet);
  } catch (error) {
    if (!call.isStopped) fail(call, error);
  }
}

function run(call: Call): Promise<unknown> {
  const { file } = call.job;
  const { transform, showLast, makeLasting } = loadTransform();
  const code = showLast(transform(readSource(call.job), isTypeScript(file), true));
  const { variables, hoisted, body } = makeLasting(code, { declared, given });
  const scripts = [wrap(hoisted, file), wrap(body, file)] as const;
  const scope = createScope(call.job);
  declare(variables, scope);
  const { import: load } = scope.tool;
  const gate = (value: unknown, functions = 0): unknown => passGate(value, functions, call);
  // TypeScript's imports are all kept here, and some may name types.
  Object.assign(
    scope.tool,
    { gate },
    isTypeScript(file) && { import: (name: unknown, how: unknown) => load(name, how) },
  );
  void runIn(scope, scripts[0]);
  enterCall(call);
  return runIn(scope, scripts[1]);
}

function toStatus(code?: number | string | null): number {
  return Number(code ?? process.exitCode ?? 0) & 0xff;
}

function fail(call: Call, error: unknown): void {
  reportFailure(error, call.job.file);
  stop(call, 1);
}

/** A call that fails waits for its callbacks, so that their writes are taken back with it. A timer outlasts `terminate`. */
function stop(call: Call, status: number): void {
  if (call.isStopped) return;
  call.isStopped = true;
  if (status === 0) return end(call, status, countRequests() <= call.requests);
  setTimeout(() => void waitForRequests(call.requests).then((isQuiet) => end(call, status, isQuiet)), 0);
}

function end({ job, leave, isStopped, waiting }: Call, status: number, isQuiet: boolean): void {
  if (current?.job !== job) return;
  current = undefined;
  leave?.();
  forgetHostCalls();
  createDisplay(undefined);
  if (status !== 0) send('\n{"type":"failure","kind":"exit","message":""}');
  const leaves = !isQuiet ? '"requests"' : isStopped && waiting > 0 ? '"promises"' : 'null';
  send(`{"type":"done","call":${job.call},"status":${status},"atMs":${Date.now()},"leaves":${leaves}}`);
}

/** Resolves when it is up. Without it the host kills this process, and says that the variables are lost. */
function startInterrupter(stopFile: string): Promise<unknown> {
  const options = {
    workerData: { stopFile, answered },
    execArgv: [],
    env: {},
    resourceLimits: { codeRangeSizeMb: 16 },
  };
  const worker = new Worker(`${__dirname}/interrupter.cjs`, options).on('message', (call: number) => {
    Atomics.store(answered, 0, call);
    Atomics.notify(answered, 0);
    if (current?.job.call !== call) return;
    if (current.isStopped) end(current, 1, true);
    else stop(current, 1);
  });
  return new Promise((resolve) => worker.once('message', resolve).on('error', resolve));
}
