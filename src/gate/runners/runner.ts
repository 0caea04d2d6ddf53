import type { InlineTool } from '../../index.js';
import type { Language } from '../project/conventions.js';
import type { Layer } from '../project/layers.js';
import type { Project } from '../project/project.js';
import type { Command, Layout } from '../run/orders.js';

/** How one language's tests are run, or why they cannot be. */
export type Planner = (request: Request) => Promise<Job | { obstacle: string }>;

export interface Request {
  project: Project;
  /** This language's test files and layers. */
  files: string[];
  layers: Layer[];
  /** Whether `files` is less than the whole suite. */
  isSelection: boolean;
}

export interface Job extends Pick<Layout, 'files'>, Partial<Pick<Layout, 'folders' | 'links'>> {
  driver: Pick<InlineTool, 'language' | 'code'>;
  readPaths?: string[];
  steps: Step[];
  /** How this run differs from the project's own. They change no status. */
  cautions?: string[];
}

/** One runner, started in one folder. */
export interface Step {
  runner: string;
  folder: string;
  command: Command;
  read(transcript: Transcript): { results: TestResult[]; obstacles?: string[] };
}

export interface Transcript {
  report: string;
  output: string;
  /** Absent if the cell was stopped first. */
  status?: number;
  /** What to say of a test that never finished. */
  ending: string;
  mark: string;
  /** Where the project's copy was. */
  root: string;
}

export interface Report {
  runner: string;
  language?: Language;
  results: TestResult[];
  /** Why some tests could not be judged. */
  obstacles: string[];
  /** Obstacles that change no status. */
  cautions?: string[];
}

export interface TestResult {
  name: string;
  /** Relative to the sandbox. For Go it is the package's folder, and for Rust the crate's manifest. */
  file: string;
  outcome: 'passed' | 'failed' | 'skipped';
  /** It stands for a whole file, build or hook, and not for one test. */
  whole?: boolean;
  /** It failed only because another result did. */
  follows?: boolean;
  /** Its runner ended with it, so the tests behind it may not have run. */
  endsRun?: boolean;
  /** It failed without the draft too, and does not count against it. */
  isOld?: boolean;
  type?: string;
  /** The error and its causes, with no source text. */
  message?: string;
  output?: string;
  /** What was seen while it ran: a call that the sandbox refuses, one that it may have refused, or none. */
  network?: 'refused' | 'possible' | 'none';
}

/** The lines of a report that are JSON objects. */
export function readJsonLines(report: string): unknown[] {
  return report.split('\n').flatMap((line) => {
    try {
      return line.startsWith('{') ? [JSON.parse(line) as unknown] : [];
    } catch {
      return [];
    }
  });
}

/** Whatever a report says, a step that did not exit with 0 has a failure. */
export function addFailedExit(results: TestResult[], { status, ending, output }: Transcript, folder: string): void {
  if (status === 0 || results.some(({ outcome }) => outcome === 'failed')) return;
  results.push({
    name: 'the run',
    file: folder,
    outcome: 'failed',
    whole: true,
    message: ending,
    output: output.slice(-6000),
  });
}

/** The driver for all but Python, and the other files of `cell/node`, as they were embedded at build time. */
export async function loadNodeFiles(): Promise<Pick<Job, 'driver' | 'files'>> {
  const { GATE_NODE } = await import('../../generated/gate-node.js');
  const { 'driver.mjs': code, ...files } = GATE_NODE;
  return { driver: { language: 'javascript', code }, files };
}
