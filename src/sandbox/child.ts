import type { Socket } from 'node:net';

/** The first process of a cell, spawned or forked, and the host's ends of its pipes. */
export interface Child {
  readonly pid: number;
  readonly exit: Promise<Exit>;
  /** The cell's descriptor 3. */
  readonly toRunner?: Socket;
  /** Its stdout, its stderr and its reports. Whoever reads them closes them. */
  readonly readers: [number, number, number];
  keepHostAlive(keeps: boolean): void;
  /** Called when the host will signal it no more. */
  release?(): void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** A supervisor's word that no other process of the cell is alive. */
  isAllDead?: boolean;
  /** How many processes the tool's first one left behind, where the supervisor counts them. */
  processesLeft?: number;
  account?: Account;
}

/** What the kernel told a cell's first process of all the others, from their start. */
export interface Account {
  cpuMs: number;
  /** How much too low that may be for rounding. */
  slackMs: number;
  /** Of the largest one. */
  peakBytes?: number;
}
