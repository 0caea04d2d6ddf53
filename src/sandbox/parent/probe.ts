import { isShortage } from '../../base/errors.js';
import { isProgram } from '../../files/find-program.js';
import type { Backend, Probed, ProbeSite } from '../backend.js';
import { chooseAbi } from '../landlock/abi.js';
import { proveGuards } from '../probe/prove-guards.js';
import { AUDIT_ARCHITECTURE } from '../seccomp/syscalls.js';
import { parentsOf } from './parent-pool.js';

/** What a backend of forked cells has to build on. */
export interface Footing {
  python: string;
  /** Of Landlock; 0 where there is none. */
  abi: number;
  canRelay: boolean;
}

/** Probes a backend whose cells are forked, with each Python that no tool can have written. `create` may give a problem. */
export async function probeThroughParent(
  name: string,
  site: ProbeSite,
  create: (footing: Footing) => Backend | string,
  explain: (problem: string) => string,
): Promise<Probed> {
  if (process.platform !== 'linux' || !AUDIT_ARCHITECTURE) return { advice: `${name} needs Linux on x86-64 or arm64.` };
  let advice = `The ${name} backend needs python3. Install it: "apt-get install python3" or "apk add python3".`;
  // The trial's cell comes from the parent that answers here.
  using parents = parentsOf(site.runtime).hold();
  for await (const python of listPythons(site)) {
    let made: Backend | string;
    try {
      const { abi, canRelay } = await parents.ask(python);
      made = create({ python, abi: chooseAbi(abi), canRelay });
    } catch (error) {
      if (isShortage(error)) throw error;
      advice = explain((error as Error).message);
      continue;
    }
    const failure = typeof made === 'string' ? explain(made) : await proveGuards(made, site, explain);
    return failure === undefined ? { backend: made as Backend } : { advice: failure };
  }
  return { advice };
}

async function* listPythons(site: ProbeSite): AsyncGenerator<string> {
  if (isProgram('/usr/bin/python3')) yield '/usr/bin/python3';
  const found = await site.findInterpreter('python');
  if (found) yield found.executable;
}
