import { z } from 'zod';
import { within } from '../project/conventions.js';
import { REFUSAL_NOTE } from './refusal-note.js';
import { readJsonLines, type TestResult, type Transcript } from './runner.js';

const MAX_OUTPUT = 6000;
const network = z.enum(['refused', 'possible', 'none']);
const test = { name: z.string(), file: z.string(), whole: z.boolean().optional() };
const text = z.string().optional();

const eventSchema = z.discriminatedUnion('event', [
  z.object({ event: z.literal('start'), ...test, section: z.int() }),
  z.object({ event: z.literal('network'), network }),
  z.object({
    event: z.literal('result'),
    ...test,
    outcome: z.enum(['passed', 'failed', 'skipped']),
    follows: z.boolean().optional(),
    type: text,
    message: text,
    output: text,
    network: network.optional(),
  }),
  z.object({ event: z.literal('unrun'), file: z.string(), names: z.array(z.string()) }),
  z.object({ event: z.literal('no-runner') }),
  z.object({ event: z.literal('end') }),
]);

/** What the reporters in `cell/` send. */
export type TestEvent = z.output<typeof eventSchema>;

/** A run counts as complete only if it says so at its end, on a stream that a test's printing does not reach. */
export function readEvents(transcript: Transcript, folder: string): { results: TestResult[]; events: TestEvent[] } {
  const events = readJsonLines(transcript.report).flatMap((line) => eventSchema.safeParse(line).data ?? []);
  const sections = cutSections(transcript);
  const results: TestResult[] = [];
  let section = 0;
  let current: Omit<TestResult, 'outcome'> = { name: 'the run', file: '', whole: true };
  const add = (result: TestResult): void => {
    const file = within(folder, result.file);
    const name = result.name === result.file ? file : result.name;
    const printed = result.outcome === 'failed' ? shorten(sections.get(section) ?? '') : '';
    results.push({ ...result, name, file, output: [result.output, printed].filter(Boolean).join('\n') });
  };
  for (const each of events) {
    if (each.event === 'start')
      [current, section] = [{ name: each.name, file: each.file, whole: each.whole }, each.section];
    else if (each.event === 'network') current.network = each.network;
    else if (each.event === 'result') {
      add(each);
      if (each.name === current.name) current = { name: each.file, file: each.file, whole: true };
    }
  }
  const hasEnded = events.some(({ event }) => event === 'end' || event === 'no-runner');
  if (!hasEnded) add({ ...current, outcome: 'failed', message: transcript.ending });
  return { results, events };
}

/** The end of what was printed, and the first refusals before it. */
function shorten(printed: string): string {
  const notes =
    printed
      .slice(0, -MAX_OUTPUT)
      .slice(0, 2 ** 20)
      .match(new RegExp(`${REFUSAL_NOTE}.+`, 'g')) ?? [];
  return [...notes.slice(0, 10), printed.slice(-MAX_OUTPUT).trim()].join('\n');
}

function cutSections({ output, mark }: Transcript): Map<number, string> {
  const parts = `\n${mark}#0\n${output}`.split(new RegExp(`\\n${mark}#(\\d+)\\n`));
  const sections = new Map<number, string>();
  for (let at = 1; at < parts.length; at += 2) sections.set(Number(parts[at]), parts[at + 1] ?? '');
  return sections;
}
