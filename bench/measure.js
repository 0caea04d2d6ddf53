import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';

/** Long enough for the last round's spare to start and its stage to go, so that no contender pays for another. */
const REST_MS = 120;

/** Without the host's variables, some of which make Node start twice as slowly. */
export function bare(program, flag, { code }) {
  return execa(program, [flag, code], { extendEnv: false, env: {} });
}

/**
 * Times contenders in turn, round after round, so that each meets the same machine. A contender is a function, or
 * `{ before, run }` where only `run` is timed. The first two rounds are dropped.
 */
export async function race(contenders, rounds, restMs = REST_MS) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      await contender.before?.();
      await setTimeout(restMs);
      const start = performance.now();
      await (contender.run ?? contender)(round);
      if (round >= 0) times[name].push(performance.now() - start);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, summarize(each)]));
}

export function summarize(times) {
  const sorted = times.toSorted((left, right) => left - right);
  const at = (share) => sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
  return { median: at(0.5), p95: at(0.95) };
}

/** One row of the report: the ratio of two medians. */
export function compare(figure, over, under, target) {
  const spell = ({ median, p95 }) => `${median.toFixed(1)} (${p95.toFixed(1)})`;
  return { figure, value: over.median / under.median, detail: `${spell(over)} / ${spell(under)} ms`, ...target };
}

/** A call that failed, or was not the kind that is being timed, must not count. */
export async function expectSuccess(calling, { warm } = {}) {
  const result = await calling;
  if (!result.success || (warm !== undefined && result.sandbox.warm !== warm))
    throw new Error(JSON.stringify(result).slice(0, 2000));
  return result;
}

export function fillFolder(folder, count) {
  for (let index = 0; index < count; index++) {
    if (index % 100 === 0) fs.mkdirSync(`${folder}/d${index / 100}`, { recursive: true });
    fs.writeFileSync(`${folder}/d${Math.floor(index / 100)}/f${index}.txt`, `file ${index}\n`);
  }
  return folder;
}

/** This process's descendants, as /proc folders. */
export function listDescendants() {
  const parents = new Map();
  for (const pid of fs.readdirSync('/proc').filter(Number)) {
    try {
      parents.set(pid, fs.readFileSync(`/proc/${pid}/stat`, 'latin1').replace(/.*\) /s, '').split(' ')[1]);
    } catch {
      continue;
    }
  }
  const isOurs = (pid) => parents.has(pid) && (parents.get(pid) === String(process.pid) || isOurs(parents.get(pid)));
  return [...parents.keys()].filter(isOurs).map((pid) => `/proc/${pid}`);
}
