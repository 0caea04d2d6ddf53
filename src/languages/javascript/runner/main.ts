// Starts a JavaScript cell: one call, from waiting for it to the end of the process.
import fs from 'node:fs';
import type { RunnerJob } from '../../language.js';
import { createHost, HostError, readJob, send, unbufferOutput } from './channel.js';
import { createDisplay } from './displays.js';
import { adaptRename } from './rename.js';
import { reportFailure } from './report.js';
import { runTool } from './run-tool.js';
import { describeUsage, readCpuMs } from './usage.js';
import { encodeValue, Unusable } from './values.js';

unbufferOutput();
adaptRename();
void (process.argv[2] === 'preload' ? rehearse() : Promise.resolve()).then(() => {
  send('{"type":"ready"}');
  run(readJob());
});

/** A spare runs a tool of ours, since Node loads and compiles most of what a call needs only on first use. */
async function rehearse(): Promise<void> {
  const job = { file: `${__dirname}/rehearsal.ts`, importDirs: [__dirname] } as RunnerJob;
  encodeValue(await runTool(job, null), 'value');
  describeUsage();
}

function run(job: RunnerJob): void {
  send(`{"type":"started","cpuMs":${readCpuMs()}}`);
  let isSettled = false;
  const fail = (error: unknown): never => {
    isSettled = true;
    reportFailure(error, job.file);
    process.exit(1);
  };
  process.on('uncaughtException', (error) => {
    if (process.listenerCount('uncaughtException') === 1) fail(error);
  });
  process.on('beforeExit', () => {
    if (!isSettled) fail(new Unusable('exception', 'The tool awaits a promise that nothing is left to settle.'));
  });
  process.on('exit', (code) => {
    send(describeUsage());
    // Taking the heap apart is half of a warm call. It is skipped unless the tool has a hook of its own on the exit.
    const isLast = process.listenerCount('exit') === 1 && !Object.hasOwn(process, 'emit');
    if (isLast) (process as unknown as { reallyExit(code: number): void }).reallyExit(code);
  });

  process.chdir(job.workingDir);
  Object.assign(process.env, job.env);
  // With an entry the code is a module, so that its test for being the main file fails.
  process.argv = [process.execPath, job.entry ? (process.argv[1] ?? '') : job.file, ...job.args];
  process.execArgv = [];
  const input: unknown = JSON.parse(fs.readFileSync(job.inputFile, 'utf8'));
  Object.assign(globalThis, { input_data: input, host: createHost(job.functions), HostError });
  if (job.display) Object.assign(globalThis, { display: createDisplay(job.display) });

  runTool(job, input)
    .then((value) => {
      isSettled = true;
      send(`{"type":"value","value":${encodeValue(value, 'value')}}`);
    })
    .catch(fail);
}
