import { Refusal } from '../base/errors.js';
import type { Backend, Guarantee, Probed, ProbeSite } from './backend.js';
import { probeBubblewrap } from './bubblewrap/bubblewrap.js';
import { probeLandlock } from './landlock/landlock.js';
import { probeNamespaces } from './namespaces/namespaces.js';
import { probeNone } from './none.js';
import { probeSandboxRuntime } from './sandbox-runtime/sandbox-runtime.js';

/** Every backend, by the name that the `isolation` option has for it. */
const PROBES = {
  namespaces: probeNamespaces,
  bubblewrap: probeBubblewrap,
  landlock: probeLandlock,
  'sandbox-runtime': probeSandboxRuntime,
  none: probeNone,
};

export type IsolationName = 'auto' | keyof typeof PROBES;

export const ISOLATION_NAMES = ['auto', ...Object.keys(PROBES)] as IsolationName[];

/** What `auto` tries, in order. */
const AUTOMATIC: Record<'linux' | 'other', (keyof typeof PROBES)[]> = {
  linux: ['namespaces', 'bubblewrap', 'landlock'],
  other: ['sandbox-runtime'],
};

export interface Choice {
  backend?: Backend;
  /** What kept each better backend out, with the cure. */
  advice: string[];
}

/** Takes the first backend that passes its probe and enforces all that is required. `auto` never tries `none`. */
export async function chooseBackend(name: IsolationName, required: Guarantee[], site: ProbeSite): Promise<Choice> {
  const automatic = AUTOMATIC[process.platform === 'linux' ? 'linux' : 'other'];
  const advice = [];
  for (const candidate of name === 'auto' ? automatic : [name]) {
    const probed: Probed = await PROBES[candidate](site);
    if (probed.advice) advice.push(probed.advice);
    if (!probed.backend) continue;
    const missing = probed.backend.unenforced.filter((guarantee) => required.includes(guarantee));
    if (missing.length === 0) return { backend: probed.backend, advice };
    advice.push(`${candidate} does not enforce ${missing.join(', ')} here. Use another backend, or require less.`);
  }
  return { advice };
}

export function refuseUnisolated({ advice }: Choice): Refusal {
  const host = advice.join(' ');
  return new Refusal({
    code: 'unavailable',
    message: 'No sandbox with the required guarantees is available on this machine, so the tool was not run.',
    hint: `${host} For code that you trust, isolation: 'none' runs it unprotected.`,
    remedy: { host, option: 'isolation' },
  });
}
