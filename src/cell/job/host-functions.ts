import { setMaxListeners } from 'node:events';
import { readMessage } from '../../base/errors.js';
import { CAPS } from '../../base/limits.js';
import { type BytesPath, restoreBytes } from '../../tool/json-bytes.js';
import { checkJson, toJson } from '../../tool/json-value.js';
import type { CellProcess } from '../cell-process.js';
import type { Report } from '../reports.js';
import type { JobClock } from './clock.js';
import type { Job } from './job.js';

/** A runner keeps to half of each. */
const MAX_OPEN_CALLS = 64;
const MAX_OPEN_BYTES = 16 * CAPS.valueBytes;

type Call = Extract<Report, { type: 'call' }>;

/** Answers one cell's calls to the host. */
export class HostFunctions {
  /** How many it has taken. */
  count = 0;
  private ended?: AbortController;
  private readonly open = { calls: 0, bytes: 0 };

  constructor(
    private readonly functions: Job['functions'],
    private readonly process: Pick<CellProcess, 'send'>,
    private readonly clock: JobClock,
  ) {}

  /** Returns false for a flood. A call stays open until the cell has taken its answer, so unread answers count too. */
  answer(call: Call, bytes: number): boolean {
    const { open } = this;
    if (open.calls >= MAX_OPEN_CALLS || open.bytes > MAX_OPEN_BYTES) return false;
    this.count++;
    open.calls++;
    open.bytes += bytes;
    void this.invoke(call).then((reply) => {
      // In a session it would reach the next call, perhaps in a new interpreter that counts its calls from the start.
      if (this.ended?.signal.aborted) return;
      this.process.send(`{"id":${call.id},${reply}}`, () => {
        open.calls--;
        open.bytes -= bytes;
      });
    });
    return true;
  }

  end(): void {
    this.ended?.abort();
  }

  private async invoke({ name, args, bytes = [] }: Call): Promise<string> {
    const { signal } = (this.ended ??= createSharedController());
    try {
      const chosen = Object.hasOwn(this.functions, name) ? this.functions[name] : undefined;
      if (!chosen) throw new Error(`The host has no function "${name}".`);
      checkJson(args, 'value', 'arguments');
      restoreBytes(args, bytes);
      const value = await chosen.apply({ signal, withoutClock: this.clock.withoutClock }, args);
      const paths: BytesPath[] = [];
      return `"value":${toJson(value, 'input', `result of host.${name}`, paths)},"bytes":${JSON.stringify(paths)}`;
    } catch (error) {
      // Only the message: a stack would show the tool the host's files.
      return `"error":${JSON.stringify(readMessage(error) ?? 'The host function failed.')}`;
    }
  }
}

/** All the calls that are open may listen to its signal, and Node warns of a leak at the eleventh. */
function createSharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}
