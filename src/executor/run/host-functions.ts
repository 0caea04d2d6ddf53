import { checkJson, toJson } from '../../tool/json-value.js';
import { CAPS } from '../../tool/limits.js';
import type { Cell } from '../cell/cell.js';
import type { Report } from '../cell/reports.js';
import type { CallSettings } from '../options.js';
import type { CallQueue } from '../queue.js';

/** A runner keeps to 16 at a time. */
const MOST_OPEN_CALLS = 64;
const MOST_OPEN_BYTES = 16 * CAPS.valueBytes;

type Call = Extract<Report, { type: 'call' }>;

/** Answers one cell's calls to the host. */
export class HostFunctions {
  private ended?: AbortController;
  private readonly open = { calls: 0, bytes: 0 };

  constructor(
    private readonly functions: CallSettings['functions'],
    private readonly cell: Cell,
    private readonly queue: CallQueue,
  ) {}

  /** Returns false for a flood. A call stays open until the cell has taken its answer, so unread answers count too. */
  answer(call: Call, bytes: number): boolean {
    const { open } = this;
    if (open.calls >= MOST_OPEN_CALLS || open.bytes > MOST_OPEN_BYTES) return false;
    open.calls++;
    open.bytes += bytes;
    void this.invoke(call).then((reply) =>
      this.cell.send(`{"id":${call.id},${reply}}`, () => {
        open.calls--;
        open.bytes -= bytes;
      }),
    );
    return true;
  }

  end(): void {
    this.ended?.abort();
  }

  private async invoke({ name, args }: Call): Promise<string> {
    const { signal } = (this.ended ??= new AbortController());
    try {
      const chosen = Object.hasOwn(this.functions, name) ? this.functions[name] : undefined;
      if (!chosen) throw new Error(`The host has no function "${name}".`);
      checkJson(args, 'value', 'arguments');
      const value = await this.queue.runInside(signal, () => chosen.apply({ signal }, args));
      return `"value":${toJson(value, 'input', `result of host.${name}`)}`;
    } catch (error) {
      // Only the message: a stack would show the tool the host's files.
      return `"error":${JSON.stringify(describe(error))}`;
    }
  }
}

function describe(error: unknown): string {
  try {
    return String(error instanceof Error ? (error.message as unknown) : error);
  } catch {
    return 'The host function failed.';
  }
}
