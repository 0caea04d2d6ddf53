import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Draft, InlineToolExecutor, SkillContext, ToolResult } from '../../index.js';
import { isInSandbox, type Layer } from '../project/layers.js';
import type { Project } from '../project/project.js';
import { addFailedExit, type Job, type Report, type Step, type Transcript } from '../runners/runner.js';
import type { Orders } from './orders.js';
import { planCopy } from './scratch-copy.js';

const MAX_REPORT_BYTES = 32 * 2 ** 20;
const SAME_EVERY_TIME = { CI: 'true', TZ: 'UTC', PYTHONHASHSEED: '0', NO_COLOR: '1' };
const STOPS = ['timeout', 'out-of-memory', 'limit'];

export interface Site {
  executor: InlineToolExecutor;
  target: SkillContext | Draft;
  project: Project;
  layers: Layer[];
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Runs one language's steps in one cell, which can neither write to the project nor reach the network. */
export async function runSteps(
  site: Site,
  job: Job,
  remainingMs: number,
): Promise<{ call: ToolResult; reports: Report[] }> {
  const { executor, target, project, layers } = site;
  const copy = planCopy(project);
  const mark = `gate-${randomUUID()}`;
  const orders: Orders = {
    ...copy,
    mark,
    folders: [...copy.folders, ...(job.folders ?? [])],
    links: [...copy.links, ...(job.links ?? [])],
    files: job.files,
    defaults: { ...SAME_EVERY_TIME, GATE_MARK: mark },
    steps: job.steps.map(({ command }) => command),
  };
  const call = await executor.execute(
    { name: 'test_gate', ...job.driver, entry: 'drive', capabilities: { network: false, writes: false } },
    target,
    {
      input: orders,
      readPaths: [...layers.filter((layer) => !isInSandbox(layer)).map(({ path }) => path), ...(job.readPaths ?? [])],
      limits: { timeoutMs: remainingMs, maxOutputBytes: MAX_REPORT_BYTES },
      commit: 'never',
      signal: site.signal,
    },
  );

  const [reports, outputs] = [cutSteps(call.stdout, mark), cutSteps(call.stderr, mark)];
  const stop = describeStop(call, site.timeoutMs);
  if (Buffer.byteLength(call.stdout) > MAX_REPORT_BYTES - 100 && call.truncated && !stop) {
    return { call, reports: [blocked(job, "The runner's report is over 32 MiB. Have the tests print less.")] };
  }
  const read = job.steps.slice(0, reports.length).map((step, index) => {
    const { text = '', status, base = '' } = reports[index] ?? {};
    const root = `${base}/${copy.copyDir}`;
    const ending = status === undefined ? (stop ?? 'The run was cut short.') : describeExit(step, status);
    const transcript = { report: text, output: outputs[index]?.text ?? '', status, ending, mark, root };
    return readStep(step, transcript, base);
  });
  const hasEnded = reports.length === job.steps.length && reports.at(-1)?.status !== undefined;
  if (hasEnded || (stop && reports.length > 0 && reports.at(-1)?.status === undefined)) return { call, reports: read };
  const problem =
    stop ??
    [call.error?.message ?? 'The run was cut short.', call.error?.remedy?.host ?? call.error?.hint]
      .filter(Boolean)
      .join(' ');
  if (call.error?.code !== 'timeout')
    return {
      call,
      reports: [...read.filter((_, index) => reports[index]?.status !== undefined), blocked(job, problem)],
    };
  const results = [
    { name: 'the run', file: '', outcome: 'failed' as const, whole: true, endsRun: true, message: problem },
  ];
  return { call, reports: [...read, { runner: job.steps[0]?.runner ?? '', results, obstacles: [] }] };
}

function blocked({ steps }: Job, obstacle: string): Report {
  return { runner: steps[0]?.runner ?? '', results: [], obstacles: [obstacle] };
}

/** The driver puts a line on both streams as each step starts, and another as it ends. */
function cutSteps(stream: string, mark: string): { text: string; base?: string; status?: number }[] {
  const steps: { text: string; base?: string; status?: number }[] = [];
  const parts = stream.split(new RegExp(`\\n${mark}(\\{"(?:base": ?"(?:[^"\\\\]|\\\\.)*"|status": ?-?\\d+)\\})\\n`));
  for (let at = 1; at < parts.length; at += 2) {
    const facts = JSON.parse(parts[at] ?? '') as { base?: string; status?: number };
    if (facts.base !== undefined) steps.push({ ...facts, text: parts[at + 1] ?? '' });
    else Object.assign(steps.at(-1) ?? {}, facts);
  }
  return steps;
}

/** Takes out what would differ from one run to the next, and the frames that are not the project's. */
function readStep(step: Step, transcript: Transcript, base: string): Report {
  const { results, obstacles = [] } = step.read(transcript);
  if (obstacles.length === 0) addFailedExit(results, transcript, step.folder);
  const tidy = (text = ''): string =>
    stripVTControlCharacters(text)
      .replaceAll(new RegExp(`\\n?${transcript.mark}#\\d+\\n?`, 'g'), '')
      .replaceAll(`file://${transcript.root}/`, '')
      .replaceAll(`${transcript.root}/`, '')
      .replaceAll(transcript.root, '.')
      .split('\n')
      .filter((line) => !/^\s+at (.*[( ])?(node:|<anonymous>|index \d+\))/.test(line) && !isOwnFrame(line, base))
      .join('\n')
      .replaceAll(base, '$TMPDIR')
      .trim();
  const tidied = results.map((result) => {
    if (result.outcome !== 'failed') return result;
    const endsRun = result.message?.startsWith(transcript.ending);
    return { ...result, endsRun, message: tidy(result.message), output: tidy(result.output) };
  });
  return { runner: step.runner, results: tidied, obstacles: obstacles.map(tidy) };
}

function isOwnFrame(line: string, base: string): boolean {
  return /^\s+at /.test(line) && (line.includes(`${base}/`) || line.includes('/node_modules/'));
}

function describeStop({ error }: ToolResult, timeoutMs: number): string | undefined {
  if (!error || !STOPS.includes(error.code)) return undefined;
  if (error.code === 'timeout') return `The run timed out after ${timeoutMs} ms (timeoutMs).`;
  return `${error.message.replace('The tool', 'The run')} The executor's limits apply to tests.`;
}

function describeExit({ runner }: Step, status: number): string {
  if (status < 0) return `${runner} was ended by signal ${-status}.`;
  return status === 0
    ? `${runner} exited with status 0 before its work was done.`
    : `${runner} exited with status ${status}.`;
}
