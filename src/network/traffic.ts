import type { Traffic } from '../cell/job/job.js';
import { type Endpoint, spellEndpoint } from '../workspace/grants/hosts.js';
import type { Blocked } from './failures.js';

const MAX_ENDPOINTS = 1000;

/** What a cell has tried since the last call's end. */
export class TrafficLog {
  private readonly tried = new Map<string, { endpoint: Endpoint; blocked?: Blocked }>();
  private readonly notices = new Set<string>();

  private last?: Blocked;

  /** An endpoint that was refused once stays on record as refused. */
  note(endpoint: Endpoint, blocked?: Blocked): void {
    this.last = blocked;
    this.noteStillUsed(endpoint, blocked);
  }

  /** The same for one that was asked for earlier. */
  noteStillUsed({ host, port }: Endpoint, blocked?: Blocked): void {
    const key = spellEndpoint({ host, port });
    const known = this.tried.get(key);
    if (known || this.tried.size < MAX_ENDPOINTS)
      this.tried.set(key, { endpoint: { host, port }, blocked: blocked ?? known?.blocked });
    else this.notify(`Only the first ${MAX_ENDPOINTS} hosts and ports that were tried are listed.`);
  }

  notify(notice: string): void {
    this.notices.add(notice);
  }

  take(): Traffic {
    const [tried, notices] = [[...this.tried.values()], [...this.notices]];
    this.tried.clear();
    this.notices.clear();
    return {
      connections: tried.map(({ endpoint, blocked }) => ({ ...endpoint, allowed: !blocked })),
      refusals: tried.flatMap(({ endpoint: { host }, blocked }) =>
        blocked ? { host, message: `${blocked.message}.`, entry: blocked.entry, isLast: blocked === this.last } : [],
      ),
      notices,
    };
  }
}
