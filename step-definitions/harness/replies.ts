// What the scripted model does, as a scenario says it.
import assert from 'node:assert/strict';
import { parse } from 'yaml';

export interface ScriptedCall {
  name: string;
  /** As text, so not always JSON. "$artifact" and "$next" are the latest artifact_id and next_offset that were sent. */
  args: string;
  id?: string;
}

export type Reply =
  | { text?: string; calls: ScriptedCall[]; isCutOff?: boolean }
  | { status: number; waitMs?: number }
  | (typeof MISHAPS)[number];

const MISHAPS = ['stalls', 'stalls midway', 'sends rubbish'] as const;
const CALL = /^(?:calls )?"(.*?)"(?: under the id "(\w+)")?(?: with the text `(.*)`| with (\{.*\}))?$/;

/** ", then" parts one reply from the next, and "and" joins the parts of one: `calls "a" and "b", then says "Done."` */
export function readReplies(script: string): Reply[] {
  const [, name, count] = /^keeps calling "(.*)", (\d+) at a time$/.exec(script) ?? [];
  if (!name) return script.split(', then ').map(readReply);
  let n = 0;
  const call = () => ({ name, args: JSON.stringify({ n: n++ }) });
  return Array.from({ length: 20 }, () => ({ calls: Array.from({ length: Number(count) }, call) }));
}

function readReply(phrase: string): Reply {
  const mishap = MISHAPS.find((each) => each === phrase);
  if (mishap) return mishap;
  const [, status, waitMs = 1] = /^fails with (\d+)(?:, asking for a wait of (\d+) ms)?$/.exec(phrase) ?? [];
  if (status) return { status: Number(status), waitMs: Number(waitMs) };
  const parts = phrase.replace(/, cut off$/, '').split(/ and (?=calls |")/);
  const text = /^says "(.*)"$/.exec(parts[0])?.[1];
  return { text, calls: parts.slice(text === undefined ? 0 : 1).map(readCall), isCutOff: phrase.endsWith(', cut off') };
}

function readCall(phrase: string): ScriptedCall {
  const [, name, id, text, input = '{}'] = CALL.exec(phrase) ?? assert.fail(`No reply is: ${phrase}`);
  return { name, id, args: text ?? JSON.stringify(parse(input)) };
}
