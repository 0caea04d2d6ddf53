import fs from 'node:fs';
import type { SessionJob } from '../../language.js';

let folder = '/';

/** Gives a session's call its arguments, variables and stdin. Returns the function that takes the variables back. */
export function enterJob({ file, args, env, stdinFile, workingDir }: SessionJob): () => void {
  // It may have been taken back, or made anew.
  process.chdir(folder !== '/' && fs.existsSync(folder) ? folder : workingDir);
  process.argv = [process.execPath, file, ...args];
  const lent = Object.keys(env).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, env);

  // Node has no dup2, but a new descriptor takes the lowest free number.
  attempt(() => fs.closeSync(0));
  fs.openSync(stdinFile, 'r');
  let stdin: fs.ReadStream | undefined;
  const get = (): fs.ReadStream => (stdin ??= fs.createReadStream('', { fd: 0, autoClose: false }));
  Object.defineProperty(process, 'stdin', { configurable: true, get });

  return () => {
    for (const [name, value] of lent) {
      if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
    }
    attempt(() => (folder = process.cwd()));
  };
}

/** The call may have closed its stdin, or removed its folder. */
function attempt(step: () => unknown): void {
  try {
    step();
  } catch {
    return;
  }
}
