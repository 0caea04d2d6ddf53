import { type Draft, InlineToolError, InlineToolExecutor, type SkillContext } from '../index.js';
import { openTree } from '../workspace/open-tree.js';
import { type Language, languageOf } from './project/conventions.js';
import { Listing } from './project/digest.js';
import type { Layer } from './project/layers.js';
import { Project } from './project/project.js';
import { noteStrayTests } from './project/stray-tests.js';
import { runSteps, type Site } from './run/run-steps.js';
import { openLayer } from './run/scratch-copy.js';
import { planGo } from './runners/go.js';
import { noteIdleCommands } from './runners/idle-commands.js';
import { planNode } from './runners/node.js';
import { planPython } from './runners/python.js';
import type { Planner, Report, TestResult } from './runners/runner.js';
import { planRust } from './runners/rust.js';
import { abstain, judge, type Judgement } from './verdict/judge.js';

const PLANNERS: [Language, Planner][] = [
  ['python', planPython],
  ['node', planNode],
  ['go', planGo],
  ['rust', planRust],
];
const MAX_RUNS = 3;
const GUARANTEES = ['files', 'network'] as const;

export interface Assignment {
  executor: InlineToolExecutor;
  target: SkillContext | Draft;
  layers: Layer[];
  timeoutMs: number;
  signal?: AbortSignal;
  /** The test files to run. */
  choose: (project: Project) => Promise<string[]>;
  isSelection: boolean;
  /** Sees the reports before they are judged, if a test failed, was skipped or could not run. */
  review?: (reports: Report[], project: Project, files: string[]) => Promise<Report[]>;
  /** Asks for digests. `recordDir` is relative to the sandbox. */
  forRecord?: { recordDir?: string };
}

export interface Evaluation extends Judgement {
  project: Project;
  files: string[];
  reports: Report[];
  results: TestResult[];
  callIds: string[];
  /** Of the tree, then of each layer. */
  digests: string[];
  /** The files changed under every run, so none of them counts. */
  isInconclusive?: boolean;
}

/** Runs tests and judges them. A verdict is about one state of the files, so a run that they changed under is repeated. */
export async function evaluate(assignment: Assignment): Promise<Evaluation> {
  const { target, layers, isSelection, review, signal, forRecord } = assignment;
  const list = (): Promise<Listing[]> => {
    const tree = openTree(target);
    const places = layers.map((layer) => openLayer(tree, layer));
    return Promise.all([
      Listing.take(tree, '', forRecord?.recordDir),
      ...places.map((place) => Listing.take(place.tree, place.folder)),
    ]);
  };
  for (let run = 1; ; run++) {
    const before = await list();
    const project = await Project.survey(
      openTree(target),
      layers.map(({ path }) => path),
    );
    const files = await assignment.choose(project);
    const unrun = { project, files, failures: [], reports: [], results: [], callIds: [], digests: [] };
    const noteStrays = (results: TestResult[]): Promise<string[]> =>
      isSelection ? Promise.resolve([]) : noteUnrun(project, files, results);
    if (files.length === 0)
      return { ...unrun, verdict: abstain('No test files found in artifact', await noteStrays([])) };
    const lack = await findLackOfSandbox(assignment.executor);
    if (lack) return { ...unrun, verdict: abstain(lack) };

    const { callIds, cautions, ...ran } = await runLanguages({ ...assignment, project }, files, isSelection);
    const needsReview = review && !signal?.aborted && ran.reports.some(hasTrouble);
    const reports = needsReview ? await review(ran.reports, project, files) : ran.reports;
    if (signal?.aborted) return { ...unrun, verdict: abstain('The run was cancelled.') };
    const results = reports.flatMap((report) => report.results);
    cautions.push(...(await noteStrays(results)));
    const judgement = judge(reports, { project, layers, files, cautions });
    const { status } = judgement.verdict;
    const evaluation = { ...judgement, project, files, reports, results, callIds };
    if (status === 'unable_to_evaluate') return { ...evaluation, digests: [] };
    const digests = forRecord ? await Promise.all(before.map((listing) => listing.digest())) : [];
    const changed = (await list()).map((after, index) => before[index]?.findChange(after)).find(Boolean);
    if (changed === undefined) return { ...evaluation, digests };
    if (run === MAX_RUNS) {
      const problem = `The files kept changing while the tests ran ("${changed}" among them). Stop what writes there.`;
      return { ...unrun, verdict: abstain(problem), isInconclusive: true };
    }
  }
}

/** What a run of the whole suite passed over. */
export async function noteUnrun(project: Project, files: string[], results: TestResult[]): Promise<string[]> {
  return [...(await noteStrayTests(project, files, results)), ...(await noteIdleCommands(project, files))];
}

/** Throws for the host's own mistakes, before anything is read. */
export function checkExecutor(executor: unknown, owner: string): void {
  if (executor instanceof InlineToolExecutor) return;
  throw new InlineToolError('invalid-option', `${owner} takes an InlineToolExecutor as its first argument.`);
}

async function runLanguages(
  site: Site,
  files: string[],
  isSelection: boolean,
): Promise<{ reports: Report[]; callIds: string[]; cautions: string[] }> {
  const reports: Report[] = [];
  const callIds: string[] = [];
  const cautions: string[] = [];
  let remainingMs = site.timeoutMs;
  for (const [language, plan] of PLANNERS) {
    const own = files.filter((file) => languageOf(file) === language);
    if (own.length === 0) continue;
    const layers = site.layers.filter((layer) => layer.language === language);
    const job =
      remainingMs > 0
        ? await plan({ project: site.project, files: own, layers, isSelection })
        : { obstacle: `The ${language} tests did not run, as the time was up.` };
    if ('obstacle' in job) reports.push({ runner: language, language, results: [], obstacles: [job.obstacle] });
    else if (job.steps.length > 0) {
      const { call, reports: added } = await runSteps(site, job, remainingMs);
      reports.push(...added.map((report) => ({ ...report, language })));
      cautions.push(...(job.cautions ?? []));
      callIds.push(call.id);
      remainingMs -= call.durationMs - call.queuedMs;
    }
  }
  return { reports, callIds, cautions };
}

function hasTrouble({ results, obstacles }: Report): boolean {
  return obstacles.length > 0 || results.some(({ outcome }) => outcome !== 'passed');
}

/** An executor may be set to run tools without these guarantees. Tests never run without them. */
async function findLackOfSandbox(executor: InlineToolExecutor): Promise<string | undefined> {
  if (GUARANTEES.every((guarantee) => executor.required.includes(guarantee))) return undefined;
  const { isolation, unenforced, advice } = await executor.diagnose();
  if (!isolation) return `No sandbox is available. ${advice.join(' ')}`;
  const missing = GUARANTEES.filter((guarantee) => unenforced.includes(guarantee)).join(' and ');
  return missing
    ? `No sandbox: isolation "${isolation}" does not confine ${missing}. Use isolation "auto".`
    : undefined;
}
