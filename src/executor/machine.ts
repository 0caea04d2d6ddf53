import fs from 'node:fs';
import { isShortage } from '../base/errors.js';
import { findProgram } from '../files/find-program.js';
import { isInside } from '../files/paths.js';
import { passesVirtualenv } from '../languages/installation.js';
import { type Interpreter, InterpreterFinder } from '../languages/interpreters.js';
import type { ProbeSite } from '../sandbox/backend.js';
import { type Choice, chooseBackend } from '../sandbox/isolation.js';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import type { InterpreterName } from '../tool/interpreter-options.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import type { ExecutorSettings } from './options.js';

/** What an executor has found on this machine: a backend that works, and interpreters. */
export class Machine {
  private readonly interpreters = new InterpreterFinder();
  private choice?: Promise<Choice>;

  constructor(readonly settings: ExecutorSettings) {}

  /** Probes once. A failure is not remembered, since the user may be installing the cure. */
  async chooseBackend(runtime: RuntimeFolder, sandboxDir?: string): Promise<Choice> {
    const site: ProbeSite = { runtime, sandboxDir, findInterpreter: (name) => this.findTrusted(name, sandboxDir) };
    const choosing = (this.choice ??= chooseBackend(this.settings.isolation, this.settings.require, site));
    let choice: Choice | undefined;
    try {
      return (choice = await choosing);
    } finally {
      if (!choice?.backend && this.choice === choosing) this.choice = undefined;
    }
  }

  /** A context's choice comes before the executor's. */
  findInterpreter(name: InterpreterName, context?: WorkspaceSettings): Promise<Interpreter> {
    const given = context?.interpreters[name] ?? this.settings.interpreters[name];
    return this.interpreters.find(name, given, context?.sandboxDir);
  }

  /** By its real path, which leaves any virtualenv and its settings behind. */
  private async findTrusted(name: 'python' | 'node', sandboxDir?: string): Promise<Interpreter | undefined> {
    const first = name === 'python' ? findPythonPastVirtualenv(sandboxDir) : undefined;
    for (const given of new Set([first, undefined, this.settings.interpreters[name]])) {
      const found = await this.interpreters.find(name, given, sandboxDir).catch((error: unknown) => {
        if (isShortage(error)) throw error;
      });
      if (!found || (name === 'python' && !found.parents?.plain)) continue;
      const executable = fs.realpathSync(found.executable);
      if (![executable, found.executable].some((path) => sandboxDir && isInside(path, sandboxDir)))
        return { ...found, executable };
    }
    return undefined;
  }
}

/** Undefined unless a virtualenv comes first on PATH, and some other Python after it. */
function findPythonPastVirtualenv(sandboxDir?: string): string | undefined {
  const found = findProgram('python3', sandboxDir, { passOver: passesVirtualenv });
  return found === findProgram('python3') ? undefined : found;
}
