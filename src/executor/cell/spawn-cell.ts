import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Command, Layout, Policy } from '../../sandbox/backend.js';
import { launch } from '../../sandbox/launch.js';
import { isShortage, Refusal } from '../../tool/errors.js';
import { advise } from '../../tool/hints.js';
import type { View } from '../../workspace/staging/stage.js';
import { type Blueprint, listBinDirs, toCellPath } from '../blueprint.js';
import { buildEnvironment } from '../environment.js';
import { locateCache } from './runner-cache.js';
import { closeReader } from './pipe-reader.js';
import type { PipeEnds } from './pipe-stock.js';

export interface Spawned {
  child: ChildProcess;
  pid: number;
  command: Command;
  /** The host's ends of stdout, stderr and the reports. */
  readers: [number, number, number];
}

export function derivePolicy({ sandboxDir, readPaths, network, depot }: Blueprint, view: View, folder: string): Policy {
  return { sandboxDir, view, readPaths, hiddenPaths: depot.hiddenPaths, network, folder, runtime: depot.runtime };
}

/** Starts a cell's interpreter. Its stdin is a file that the job fills, since `cat /dev/stdin` hangs on a spent FIFO. */
export async function spawnCell(
  blueprint: Blueprint,
  policy: Policy,
  layout: Layout,
  isSpare: boolean,
): Promise<Spawned> {
  const { backend, language, interpreters, limits, depot, sandboxDir } = blueprint;
  const executable = toCellPath(interpreters[0].executable, sandboxDir, layout.workingDir);
  const argv = language.start({
    executable,
    runtime: layout.runtime,
    job: layout.job,
    cache: locateCache(blueprint, layout),
    limits,
    preload: isSpare ? blueprint.preload : undefined,
  });
  const env = buildEnvironment(layout, listBinDirs(blueprint, layout.workingDir), blueprint.env);
  const command = await backend.wrap(policy, argv, env);

  const pipes: PipeEnds[] = [];
  let stdin: number | undefined;
  try {
    while (pipes.length < 3) pipes.push(await depot.pipes.take());
    const [stdout, stderr, reports] = pipes as [PipeEnds, PipeEnds, PipeEnds];
    stdin = fs.openSync(`${policy.folder}/stdin`, fs.constants.O_RDONLY | fs.constants.O_CREAT);
    const child = launch(command, [stdin, stdout.writer, stderr.writer, 'pipe', reports.writer]);
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return { child, pid: child.pid, command, readers: [stdout.reader, stderr.reader, reports.reader] };
  } catch (error) {
    for (const { reader } of pipes) closeReader(reader);
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall?.startsWith('spawn') && !isShortage(error) ? refuseStart(message) : error;
  } finally {
    for (const { writer } of pipes) fs.closeSync(writer);
    if (stdin !== undefined) fs.closeSync(stdin);
  }
}

export function refuseStart(problem: string): Refusal {
  return new Refusal({
    code: 'unavailable',
    message: `The interpreter did not start in the sandbox: ${problem}`,
    ...advise(
      { host: 'It must be Python 3.9, Node 20 or Bash 3.2, or later.', option: 'readPaths' },
      'If it needs files outside its installation, add them to readPaths.',
    ),
  });
}
