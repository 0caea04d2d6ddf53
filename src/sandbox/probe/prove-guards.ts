import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { isProgram } from '../../files/find-program.js';
import { removeTree } from '../../files/remove-tree.js';
import type { Backend, ProbeSite } from '../backend.js';
import { ATTEMPTS, type Escape, type Prober, spellAttempts } from './attempts.js';
import { tryCell } from './trial-cell.js';

const SYSTEM_PYTHON = '/usr/bin/python3';
const BREACHES: Record<Escape, string> = {
  read: 'read a file outside',
  write: 'write outside',
  truncation: 'empty a file outside',
  mode: 'change the mode of a file outside',
  connection: "connect to a listener of the host's",
  signal: "signal a process of the host's",
};

/**
 * Has a real cell try to get out, against targets made for the purpose. Returns the advice if the backend must not be
 * used. `explain` words it for a cell that did not start.
 */
export async function proveGuards(
  backend: Backend,
  site: ProbeSite,
  explain: (problem: string) => string,
): Promise<string | undefined> {
  let firstProblem: string | undefined;
  for await (const prober of listProbers(site)) {
    const { passed, refused, problem } = await attempt(backend, site, prober);
    const breaches = passed.flatMap((name) => (name === 'granted' ? [] : BREACHES[name]));
    if (breaches.length > 0)
      return `${backend.name} failed its probe here, and is not used: a trial tool could ${breaches.join(', ')}.`;
    if (problem === undefined && passed.includes('granted')) {
      backend.refused = refused;
      return undefined;
    }
    firstProblem ??= problem ?? 'a trial tool could not read a file in the state folder that it was granted';
  }
  return explain(firstProblem ?? 'there is no Python or Node to try it with');
}

/** The quickest first. On macOS the system's python3 may be a stub that offers to install it. */
export async function* listProbers(site: ProbeSite): AsyncGenerator<Prober> {
  if (process.platform === 'linux' && isProgram(SYSTEM_PYTHON))
    yield { name: 'python', executable: SYSTEM_PYTHON, readPaths: [] };
  for (const name of ['node', 'python'] as const) {
    const found = await site.findInterpreter(name);
    if (found) yield { name, ...found };
  }
}

async function attempt(
  backend: Backend,
  { runtime }: ProbeSite,
  prober: Prober,
): Promise<{ passed: (Escape | 'granted')[]; refused: Escape[]; problem?: string }> {
  const folder = runtime.lease.name('probe');
  const [shown, hidden] = [`${folder}/shown/file`, `${folder}/hidden`];
  const listener = net.createServer((socket) => socket.destroy());
  const bystander = spawn('/bin/sh', ['-c', 'read _'], { env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = once(bystander, 'exit');
  try {
    if (bystander.pid === undefined) await ended;
    fs.mkdirSync(`${folder}/shown`, { recursive: true });
    for (const file of [shown, hidden]) fs.writeFileSync(file, 'x');
    await once(listener.listen({ host: '127.0.0.1', port: 0, exclusive: true }), 'listening');
    const targets = [shown, hidden, (listener.address() as net.AddressInfo).port, bystander.pid].map(String);
    const { stdout, problem } = await tryCell(backend, runtime, {
      argv: [...spellAttempts(prober), ...targets],
      readPaths: [`${folder}/shown`, ...prober.readPaths],
    });
    bystander.stdin.destroy();
    // In a PID namespace the same id may be one of the cell's own, so the host's process has the last word.
    const wasSignalled = (await ended)[1] === 'SIGTERM';
    const passed = ATTEMPTS.filter((name, index) => (name === 'signal' ? wasSignalled : stdout[index] === '1'));
    const refused = ATTEMPTS.filter((name) => name !== 'granted').filter((name) => !passed.includes(name));
    return { passed, refused, problem };
  } finally {
    listener.close();
    if (bystander.pid !== undefined) bystander.kill('SIGKILL');
    await removeTree(folder);
  }
}
