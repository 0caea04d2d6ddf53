import fs from 'node:fs';
import { basename } from 'node:path';
import { followTree, type ProcessTree } from './process-tree.js';
import { followDescendants, killProcess, readProc } from './processes.js';

/** What was learnt of the machine's ids is not trusted after this long without a look. */
const STALE_MS = 1000;

/** One process of a running cell. Its ids are as the cell sees them. */
export interface Member {
  folder: string;
  pid: number;
  parent: number;
  name: string;
  isZombie: boolean;
  /** With that of the children that it has reaped. */
  cpuTicks: number;
  /** Theirs alone. */
  reapedTicks: number;
  /** In hundredths of a second since the machine started. */
  startTicks: number;
  residentPages: number;
}

/** Lists and signals single processes of a cell that goes on running. */
export class TreeMembers {
  private list?: () => string[];
  private listedAt = 0;

  constructor(readonly tree: ProcessTree) {}

  listFolders(): string[] {
    if (!this.list || performance.now() - this.listedAt > STALE_MS) this.list = followTree(this.tree, true);
    this.listedAt = performance.now();
    return this.list();
  }

  read(): Member[] {
    return this.listFolders().flatMap((folder) => readMember(folder) ?? []);
  }

  /** An id that is none of the cell's reaches nobody, whoever gave it. */
  signal(pids: number[], signal: NodeJS.Signals): void {
    if (pids.length === 0) return;
    for (const pid of followDescendants(this.tree.root, true)()) {
      const inner =
        this.tree.kind === 'namespace' ? /^NSpid:.*\s(\d+)$/m.exec(readProc(`/proc/${pid}/status`) ?? '')?.[1] : pid;
      if (pids.includes(Number(inner)) && inner !== '1') killProcess(pid, signal);
    }
  }
}

/** On the clock of `startTicks`. */
export function readTicks(): number {
  return Math.round(parseFloat(fs.readFileSync('/proc/uptime', 'latin1')) * 100);
}

export function readMember(folder: string): Member | undefined {
  const text = readProc(`${folder}/stat`);
  if (!text) return undefined;
  // The name may hold anything. proc(5) counts the field after it as the third.
  const end = text.lastIndexOf(')');
  const fields = text.slice(end + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  return {
    folder,
    pid: Number(basename(folder)),
    parent: field(4),
    name: text.slice(text.indexOf('(') + 1, end),
    // A process lives on in its other threads.
    isZombie: fields[0] === 'Z' && field(20) <= 1,
    cpuTicks: field(14) + field(15) + field(16) + field(17),
    reapedTicks: field(16) + field(17),
    startTicks: field(22),
    residentPages: field(24),
  };
}
