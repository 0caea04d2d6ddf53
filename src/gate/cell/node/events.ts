// Tells the host of each test, as `python/gate_events.py` does.
import { inspect } from 'node:util';
import type { TestEvent } from '../../runners/read-events.js';
import { writeAll } from './write-all.js';

const REPORT_FD = 3;
const MAX_TEXT = 6000;
const MAX_CAUSES = 16;
const { stringify } = JSON;
const mark = process.env.GATE_MARK ?? '';
let section = 0;

export function send(event: TestEvent): void {
  writeAll(REPORT_FD, `\n${stringify(event)}\n`);
}

/** What is printed from now on belongs to this test or file. */
export function start(name: string, file: string, whole: boolean): void {
  writeAll(2, `\n${mark}#${++section}\n`);
  send({ event: 'start', name, file, whole, section });
}

export function describe(error: unknown): { type: string; message: string; output: string } {
  const causes = [error] as (Partial<AggregateError> | null | undefined)[];
  for (const each of causes) {
    const inner = [each?.cause, ...(Array.isArray(each?.errors) ? (each.errors as unknown[]) : [])].filter(Boolean);
    if (causes.length < MAX_CAUSES) causes.push(...(inner.slice(0, MAX_CAUSES) as Error[]));
  }
  const headings = causes.map((each) =>
    typeof each?.message === 'string'
      ? `${each.name ?? 'Error'}: ${each.message}`
      : typeof each === 'string'
        ? each
        : inspect(each),
  );
  const stacks = causes.map((each, index) => (typeof each?.stack === 'string' ? each.stack : headings[index]));
  return {
    type: causes[0]?.name ?? 'Error',
    message: headings.join('\n').slice(0, MAX_TEXT),
    output: stacks.join('\n').slice(0, MAX_TEXT),
  };
}
