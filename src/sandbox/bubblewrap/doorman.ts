import { Refusal } from '../../base/errors.js';
import { isInside } from '../../files/paths.js';
import type { ProbeSite } from '../backend.js';
import type { Prober } from '../probe/attempts.js';
import { listProbers } from '../probe/prove-guards.js';
import { quoteForShell } from '../quote-for-shell.js';

// Each listens on a port, and sends that socket over the IPC channel as Node's `process.send` would.
const PYTHON = `
import os, sys, _socket as s
door = s.socket()
door.bind(("127.0.0.1", int(sys.argv[1])))
door.listen(511)
rights = s.SOL_SOCKET, s.SCM_RIGHTS, door.fileno().to_bytes(4, sys.byteorder)
channel = s.socket(fileno=int(os.environ["NODE_CHANNEL_FD"]))
channel.sendmsg([b'{"cmd":"NODE_HANDLE","type":"net.Native","msg":0}\\n'], [rights])
os._exit(0)
`;

const NODE = `
const door = require('net').createServer();
door.listen(+process.argv[1], '127.0.0.1', () => process.send(0, door._handle, () => process.exit()));
`;

/** The program that opens a cell's doorway from the inside, since bwrap cannot. No tool can have written it. */
export async function findDoorman(site: ProbeSite, sandboxDir: string): Promise<Prober> {
  for await (const prober of listProbers(site)) if (!isInside(prober.executable, sandboxDir)) return prober;
  const message = 'Under bubblewrap, an allow-list needs a Python or a Node that lies outside the sandbox.';
  throw new Refusal({ code: 'unavailable', message, hint: 'Choose a narrower sandboxDir.' });
}

/** Its command for a shell. It gets none of the tool's variables. */
export function spellDoorman({ name, executable }: Prober, port: number, channelFd: number): string {
  const program = name === 'python' ? ['-I', '-S', '-c', PYTHON] : ['-e', NODE];
  const words = ['/usr/bin/env', '-i', `NODE_CHANNEL_FD=${channelFd}`, executable, ...program, String(port)];
  return words.map(quoteForShell).join(' ');
}
