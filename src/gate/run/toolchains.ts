import fs from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { execa } from './execa.js';
import { findProgram } from '../../files/find-program.js';

// A version manager's proxy is asked from "/", where no file of the project can choose a program for it to run.
// Only the toolchain's own folders become readable: never ~/.cargo, which holds a registry's token.

export interface Toolchain {
  program: string;
  readPaths: string[];
}

export async function findGo(sandboxDir: string): Promise<Toolchain | undefined> {
  const go = findProgram('go', sandboxDir);
  const root = go && (await ask(go, ['env', 'GOROOT']));
  if (!root || !fs.existsSync(join(root, 'bin/go'))) return undefined;
  const parts = ['bin', 'pkg', 'src', 'lib', 'go.env', 'VERSION'];
  return { program: join(root, 'bin/go'), readPaths: parts.map((part) => join(root, part)) };
}

export async function findCargo(sandboxDir: string): Promise<Toolchain | undefined> {
  const rustc = findProgram('rustc', sandboxDir);
  const root = rustc && (await ask(rustc, ['--print', 'sysroot']));
  if (!root) return undefined;
  const program = fs.existsSync(join(root, 'bin/cargo')) ? join(root, 'bin/cargo') : findProgram('cargo', sandboxDir);
  if (!program || basename(fs.realpathSync(program)) === 'rustup') return undefined;
  return { program, readPaths: [program, ...['bin', 'lib', 'libexec'].map((part) => join(root, part))] };
}

async function ask(program: string, args: string[]): Promise<string | undefined> {
  const env = { GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0' };
  const options = { cwd: '/', env, stdin: 'ignore', cleanup: false, reject: false, timeout: 20_000 } as const;
  const { failed, stdout } = await execa(program, args, options);
  return !failed && isAbsolute(stdout) ? stdout : undefined;
}
