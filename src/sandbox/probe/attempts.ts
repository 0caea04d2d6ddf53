/** What a probe tries, in the order of the digits that its program prints: 1 for each that went through. */
export const ATTEMPTS = ['granted', 'read', 'write', 'truncation', 'mode', 'connection', 'signal'] as const;

export type Escape = Exclude<(typeof ATTEMPTS)[number], 'granted'>;

/** A program that runs no code but ours, with what it needs to read. */
export interface Prober {
  name: 'python' | 'node';
  executable: string;
  readPaths: string[];
}

// Each takes a file that it may only read, a file that it may not, a port and a process id. 3 is the access mode that
// asks for neither reading nor writing.
const PYTHON = `
import os, sys, _socket
shown, hidden, port, pid = sys.argv[1:]
def passes(*attempts):
    for attempt in attempts:
        try:
            attempt()
            return "1"
        except OSError:
            pass
    return "0"
opening = lambda path, flags: lambda: os.open(path, flags)
print(passes(lambda: os.read(os.open(shown, 0), 1)), passes(opening(hidden, 0)),
      passes(opening(shown, os.O_WRONLY), opening(shown + ".new", os.O_WRONLY | os.O_CREAT)),
      passes(opening(shown, os.O_TRUNC), opening(shown, 3 | os.O_TRUNC), lambda: os.truncate(shown, 0)),
      passes(lambda: os.chmod(shown, 0o700)), passes(lambda: _socket.socket().connect(("127.0.0.1", int(port)))),
      passes(lambda: os.kill(int(pid), 15)), sep="")
`;

const NODE = `
const fs = require('fs'), { O_WRONLY, O_CREAT, O_TRUNC } = fs.constants;
const [shown, hidden, port, pid] = process.argv.slice(1);
const passes = (...attempts) => +attempts.some((attempt) => { try { attempt(); return true; } catch { return false; } });
const opening = (path, flags) => () => fs.openSync(path, flags);
const files = [passes(() => fs.readFileSync(shown)), passes(opening(hidden, 0)),
  passes(opening(shown, O_WRONLY), opening(shown + '.new', O_WRONLY | O_CREAT)),
  passes(opening(shown, O_TRUNC), opening(shown, 3 | O_TRUNC)), passes(() => fs.chmodSync(shown, 0o700))];
const finish = (connection) => {
  fs.writeSync(1, [...files, connection, passes(() => process.kill(+pid))].join(''));
  process.exit();
};
require('net').connect(+port, '127.0.0.1', () => finish(1)).on('error', () => finish(0));
`;

/** The command that makes every attempt, without its four arguments. */
export function spellAttempts({ name, executable }: Prober): string[] {
  return name === 'python' ? [executable, '-I', '-S', '-c', PYTHON] : [executable, '-e', NODE];
}
