import { inspect } from 'node:util';
import { keepEnds } from '../../../base/clip-text.js';
import type { RunnerJob } from '../../language.js';
import { send } from './channel.js';

const FORMS = ['png', 'jpeg', 'svg', 'html', 'markdown'];
const SIGNATURES: Record<string, string> = { png: '89504e470d0a1a0a', jpeg: 'ffd8ff' };

/** The running call's, if it collects displays. */
let current: ((value: unknown) => void) | undefined;

/** Returns the tool's `display`. Without `caps` it prints. */
export function createDisplay(caps: RunnerJob['display']): typeof display {
  let count = 0;
  // One more than is kept tells the host that there were more.
  current = caps && ((value) => ++count <= caps.count + 1 && report(value, caps));
  return display;
}

/** For the last expression. A promise is awaited, as `main()` is the last line of many a program. */
export async function showValue(given: unknown, isQuiet: boolean): Promise<void> {
  const show = current;
  const value: unknown = given instanceof Promise ? await given : given;
  // A timer, a server or a child process.
  const isHandle = typeof (value as { unref?: unknown } | null | undefined)?.unref === 'function';
  if (value !== undefined && !isQuiet && !isHandle && show === current) show?.(value);
}

function display(...values: unknown[]): void {
  for (const value of values) (current ?? console.log)(value);
}

function report(value: unknown, caps: NonNullable<RunnerJob['display']>): void {
  const whole = inspect(value, { depth: 4 });
  let isCut = whole.length > caps.textChars;
  const mark = (leftOut: number): string => `[... ${leftOut} characters left out ...]`;
  const shown: Record<string, string> = { text: isCut ? keepEnds(whole, caps.textChars / 2, mark) : whole };
  let room = caps.formBytes;
  for (const name of FORMS) {
    const form = readForm(value, name);
    if (form === undefined) continue;
    const size = Buffer.byteLength(JSON.stringify(form));
    if (size > room) isCut = true;
    else [shown[name], room] = [form, room - size];
  }
  send(JSON.stringify({ type: 'display', display: shown, isCut }));
}

function readForm(value: unknown, name: string): string | undefined {
  const signature = SIGNATURES[name];
  try {
    if (value instanceof Uint8Array) {
      const isPicture = signature && Buffer.from(value.subarray(0, 8)).toString('hex').startsWith(signature);
      return isPicture ? Buffer.from(value).toString('base64') : undefined;
    }
    const form = (value as Partial<Record<string, () => unknown>>)[`_repr_${name}_`]?.();
    if (!signature) return typeof form === 'string' ? form : undefined;
    return (typeof form === 'string' ? Buffer.from(form, 'base64') : Buffer.from(form as Uint8Array)).toString(
      'base64',
    );
  } catch {
    return undefined;
  }
}
