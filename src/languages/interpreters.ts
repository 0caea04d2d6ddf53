import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { runHelper } from '../base/run-helper.js';
import { findProgram, isProgram } from '../files/find-program.js';
import { isInside } from '../files/paths.js';
import type { InterpreterName } from '../tool/interpreter-options.js';
import {
  findParentPython,
  listInstallation,
  listPythonInstallation,
  type ParentPython,
  passesVirtualenv,
} from './installation.js';

export interface Interpreter {
  executable: string;
  /** Its installation. */
  readPaths: string[];
  /** For a Python outside the sandbox: what its cells could be forks of. */
  parents?: Partial<Record<'plain' | 'preloading', ParentPython>>;
}

/** How to ask a version manager's shim what it stands for. Python's flags keep it from importing anything. */
const QUESTIONS: Record<InterpreterName, string[]> = {
  python: ['-I', '-S', '-c', 'import sys; print(sys.executable)'],
  node: ['-p', 'process.execPath'],
  bash: ['-c', 'echo "$BASH"'],
};
const MAX_CACHED = 256;

/** Finds interpreters, past any shim, and remembers them. */
export class InterpreterFinder {
  private readonly found = new Map<string, Promise<Interpreter>>();

  async find(name: InterpreterName, given: string | undefined, sandboxDir?: string): Promise<Interpreter> {
    const key = JSON.stringify([name, given, given?.includes('/') ? '' : process.env.PATH]);
    const known = await this.found.get(key)?.catch(() => undefined);
    if (known && isProgram(known.executable)) return known;
    if (this.found.size >= MAX_CACHED) this.found.clear();
    const finding = resolveInterpreter(name, given, sandboxDir);
    this.found.set(key, finding);
    return finding;
  }
}

/** Whether `find` has anything to go on. A shim may still lead nowhere. */
export function isFindable(name: InterpreterName, given: string | undefined): boolean {
  return locate(name, given ?? chooseDefault(name)) !== undefined;
}

function locate(name: InterpreterName, wanted: string): string | undefined {
  const path = wanted.includes('/') ? wanted : findOnPath(name, wanted);
  return path && isProgram(path) ? path : undefined;
}

async function resolveInterpreter(
  name: InterpreterName,
  given: string | undefined,
  sandboxDir?: string,
): Promise<Interpreter> {
  const wanted = given ?? chooseDefault(name);
  const path = locate(name, wanted);
  if (!path) {
    throw refuse(name, wanted.includes('/') ? `"${wanted}" is not an executable file` : `"${wanted}" is not on PATH`);
  }
  const list = name === 'python' ? listPythonInstallation : listInstallation;
  const real = fs.realpathSync(path);
  // What a tool could have written never runs outside a cell.
  const isInSandbox =
    sandboxDir !== undefined && [fs.realpathSync(dirname(path)), real].some((each) => isInside(each, sandboxDir));
  if (isInSandbox) return { executable: join(fs.realpathSync(dirname(path)), basename(path)), readPaths: list(path) };
  // A virtualenv's Python is no shim, and tools make virtualenvs.
  const mayAsk = name !== 'python' || !passesVirtualenv(path);
  const executable = mayAsk && isShim(path) ? await askShim(name, path, sandboxDir) : path;
  const readPaths = [executable, ...list(executable)];
  if (name !== 'python') return { executable, readPaths };
  const parents = { plain: findParentPython(executable, false), preloading: findParentPython(executable, true) };
  return { executable, readPaths, parents };
}

/** A virtualenv's shim for Node or Bash is passed over: it is no use unasked, and a tool may have written it. */
function findOnPath(name: InterpreterName, program: string): string | undefined {
  const passOver = (file: string): boolean => name !== 'python' && passesVirtualenv(file) && isShim(file);
  return findProgram(program, undefined, { passOver });
}

function isShim(path: string): boolean {
  const real = fs.realpathSync(path);
  return basename(dirname(path)) === 'shims' || basename(real).endsWith('-shim') || isScript(real);
}

function chooseDefault(name: InterpreterName): string {
  if (name !== 'node') return name === 'python' ? 'python3' : name;
  const isNode = !process.versions.electron && !process.versions.bun && /^node/.test(basename(process.execPath));
  return isNode ? process.execPath : 'node';
}

async function askShim(name: InterpreterName, shim: string, sandboxDir?: string): Promise<string> {
  // A shim reads a version file from the working directory upwards.
  const cwd = sandboxDir && isInside(process.cwd(), sandboxDir) ? '/' : process.cwd();
  const { stdout, stderr, failure } = await runHelper(shim, QUESTIONS[name], { cwd, env: process.env });
  const executable = failure ? '' : (stdout.trim().split('\n').at(-1) ?? '');
  if (executable.startsWith('/') && isProgram(executable)) return executable;
  throw refuse(
    name,
    `"${shim}" did not lead to one (${(failure ?? stderr.trim()).split('\n')[0] || 'it gave no path'})`,
  );
}

function isScript(file: string): boolean {
  const start = Buffer.alloc(2);
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, start);
  } finally {
    fs.closeSync(fd);
  }
  return start.toString() === '#!';
}

function refuse(name: InterpreterName, problem: string): Refusal {
  const install = { python: 'python3', node: 'nodejs', bash: 'bash' }[name];
  return new Refusal({
    code: 'unavailable',
    message: `No ${name} interpreter: ${problem}.`,
    ...advise(
      { host: `Install it ("apt-get install ${install}").`, option: `interpreters.${name}` },
      `give its path as interpreters.${name}`,
    ),
  });
}
