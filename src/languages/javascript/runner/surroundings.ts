import fs from 'node:fs';
import type { SessionJob } from '../../language.js';

let folder = '/';
/** The descriptor that is stdin, and the file that it had when we opened it. */
let own = { fd: 0, file: identify(0) };

/** Gives a session's call its arguments, variables and stdin. Returns the function that takes the variables back. */
export function enterJob({ file, args, env, stdinFile, workingDir }: SessionJob): () => void {
  // It may have been taken back, or made anew.
  process.chdir(folder !== '/' && fs.existsSync(folder) ? folder : workingDir);
  process.argv = [process.execPath, file, ...args];
  const lent = Object.keys(env).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, env);

  const fd = renewStdin(stdinFile);
  let stdin: fs.ReadStream | undefined;
  const get = (): fs.ReadStream => (stdin ??= fs.createReadStream('', { fd, autoClose: false }));
  Object.defineProperty(process, 'stdin', { configurable: true, get });

  return () => {
    for (const [name, value] of lent) {
      if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
    }
    try {
      folder = process.cwd();
    } catch {
      // The call has removed it.
    }
  };
}

/**
 * Node has no dup2, but a new descriptor takes the lowest free number. Another thread may take it first, and libuv
 * aborts if that one is then closed. So this is done only where there is something to read, and closes only our own.
 */
function renewStdin(file: string): number {
  const isOurs = own.file !== undefined && identify(own.fd) === own.file;
  if (isOurs && fs.fstatSync(own.fd).size === 0 && fs.statSync(file).size === 0) return own.fd;
  if (isOurs) fs.closeSync(own.fd);
  const fd = fs.openSync(file, 'r');
  own = { fd, file: identify(fd) };
  return fd;
}

function identify(fd: number): string | undefined {
  try {
    const { dev, ino } = fs.fstatSync(fd);
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}
