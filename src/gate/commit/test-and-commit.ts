import { withPublicErrors } from '../../base/errors.js';
import { parseOptions } from '../../base/parse-options.js';
import { type Draft, type FileChange, InlineToolError, type InlineToolExecutor } from '../../index.js';
import { openTree } from '../../workspace/open-tree.js';
import { checkExecutor } from '../evaluate.js';
import { commitSchema, type TestAndCommitOptions } from '../options.js';
import { findLayers } from '../project/layers.js';
import { listOldFailures, noteOldFailures } from '../verdict/judge.js';
import { clip } from '../verdict/verdict.js';
import type { Attempt } from './attempt.js';
import { DebugMemory } from './debug-memory.js';
import { type Round, Trial } from './trial.js';

const MAX_WARNINGS = 100;

/** How {@link testAndCommit} ended. Unless the status is `passed` or `skipped`, the draft is still open. */
export interface CommitOutcome {
  status: 'passed' | 'skipped' | 'needs-tests' | 'unable_to_evaluate' | 'escalated';
  /** False too for a draft without changes. */
  committed: boolean;
  attempts: Attempt[];
  /** Why it ended so, and what each attempt met, in words for a person or a model. */
  summary: string;
  /** For `needs-tests`: each source file without a test, and the file to write. */
  missingTests: { source: string; test: string }[];
  /** The tests that fail with the draft and without it. They do not hold it back. */
  alreadyFailing: { test: string; file: string }[];
  /** Those of the last run, such as tests that did not run; code that `patterns` miss; trouble with the debug memory. */
  warnings: string[];
  /** This call's session in the debug memory, if tests ran. */
  memoryFile?: string;
}

type Ending = Pick<CommitOutcome, 'status' | 'summary'> & Partial<Pick<CommitOutcome, 'committed' | 'missingTests'>>;

/** Runs the tests that relate to a draft's changed source, then the whole suite, and commits only if it broke none. */
export function testAndCommit(
  executor: InlineToolExecutor,
  draft: Draft,
  options?: TestAndCommitOptions,
): Promise<CommitOutcome> {
  return withPublicErrors(() => runAttempts(executor, draft, options));
}

async function runAttempts(executor: InlineToolExecutor, draft: Draft, options: unknown): Promise<CommitOutcome> {
  checkExecutor(executor, 'testAndCommit');
  const { repair, maxAttempts, patterns, relatedMustPass, memoryDir, ...settings } = parseOptions(
    commitSchema,
    options,
    'testAndCommit',
  );
  const tree = openTree(draft);
  if (!('changes' in draft)) {
    throw new InlineToolError(
      'invalid-option',
      'testAndCommit takes a draft, not a context. Get one from context.draft().',
    );
  }
  await draft.changes();
  const trial = new Trial(
    { ...settings, executor, target: draft, layers: findLayers(tree, settings.layers) },
    { patterns, relatedMustPass },
  );
  const { attempts } = trial;
  const warnings = new Set<string>();
  const memory = new DebugMemory(draft.context, memoryDir, warnings);
  await memory.load();

  const conclude = async ({ attempt, changes, missingTests, run }: Round): Promise<Ending | undefined> => {
    const { broken } = run;
    if (broken.length > 0) return escalate(`The repair broke what had passed: ${broken.slice(0, 10).join(', ')}.`);
    if (attempt?.verdict.status !== 'fail' && missingTests.length > 0) {
      const wishes = missingTests.map(({ source, test }) => `${source} has no test: write ${test}.`);
      return { status: 'needs-tests', summary: wishes.join('\n'), missingTests };
    }
    if (!attempt)
      return land(draft, changes, 'skipped', 'No source that tests answer for was changed.', settings.signal);
    const { status, summary } = attempt.verdict;
    if (status === 'pass') return land(draft, changes, 'passed', `${summary}.`, settings.signal);
    if (status === 'unable_to_evaluate') return { status, summary };
    if (!repair) return escalate('The tests failed, and no repair function was given.');
    if (attempts.length >= maxAttempts)
      return escalate(`The tests still failed at attempt ${attempts.length} of ${maxAttempts}.`);

    const files = [...trial.sources];
    await memory.save('in_progress', files, attempts);
    const story = structuredClone({ failures: attempt.failures, attempts });
    try {
      const said = await repair({
        draft,
        attempt: attempts.length,
        maxAttempts,
        files,
        ...story,
        ...memory.recall(files, attempts),
      });
      const description = typeof said === 'string' && said ? clip(said, 2000) : 'The repair gave no description.';
      attempt.fix = { description, files: listDifferences(changes, await draft.changes()) };
      return undefined;
    } catch (error) {
      return escalate(`The repair failed: ${error instanceof Error ? error.message : String(error)}`);
    }
  };
  let round: Round;
  let ending: Ending | undefined;
  do {
    round = await trial.run();
    ending = await conclude(round);
  } while (!ending);

  const { status } = ending;
  if (attempts.length > 0)
    await memory.save(status === 'passed' || status === 'escalated' ? status : 'failed', [...trial.sources], attempts);
  const { results } = round.run;
  const story = status === 'escalated' ? attempts.flatMap(tell) : [];
  return {
    committed: false,
    missingTests: [],
    ...ending,
    summary: [ending.summary, ...story, ...noteOldFailures(results)].join('\n'),
    attempts,
    alreadyFailing: listOldFailures(results).map(({ name, file }) => ({ test: name, file })),
    warnings: [...listWarnings(round), ...warnings],
    ...(memory.file !== undefined && { memoryFile: memory.file }),
  };
}

/** Without an attempt to carry them, the errors of a draft's own new tests are warnings too. */
function listWarnings({ attempt, run, unnamed }: Round): string[] {
  const warnings = run.verdict.findings
    .filter(({ severity }) => severity === 'warning' || (severity === 'error' && !attempt))
    .slice(0, MAX_WARNINGS)
    .map(({ description }) => clip(description, 2000));
  if (unnamed.length === 0) return warnings;
  const paths = unnamed.slice(0, 10).join(', ');
  return [
    ...warnings,
    `No glob of patterns takes ${unnamed.length} of the changed code files, so no test was chosen for: ${paths}.`,
  ];
}

async function land(
  draft: Draft,
  tested: FileChange[],
  status: 'passed' | 'skipped',
  summary: string,
  signal?: AbortSignal,
): Promise<Ending> {
  const [untested] = listDifferences(tested, await draft.changes());
  if (untested !== undefined)
    return escalate(`"${untested}" changed in the draft after it was judged. Call testAndCommit again.`);
  try {
    return { status, summary, committed: (await draft.commit({ signal })).committed };
  } catch (error) {
    if (!(error instanceof InlineToolError)) throw error;
    if (error.code === 'cancelled') return { status: 'unable_to_evaluate', summary: 'The commit was cancelled.' };
    if (error.code !== 'conflict') throw error;
    return escalate(`The draft could not be committed. ${error.message}`);
  }
}

function escalate(summary: string): Ending {
  return { status: 'escalated', summary };
}

function listDifferences(before: FileChange[], after: FileChange[]): string[] {
  const spell = (changes: FileChange[]): Map<string, string> =>
    new Map(changes.filter(({ type }) => type !== 'directory').map((change) => [change.path, JSON.stringify(change)]));
  const [left, right] = [spell(before), spell(after)];
  return [...new Set([...left.keys(), ...right.keys()])].filter((path) => left.get(path) !== right.get(path)).sort();
}

function tell({ attempt, verdict, fix }: Attempt): string[] {
  const errors = verdict.findings.filter(({ severity }) => severity === 'error').slice(0, 5);
  const repaired = fix ? [`  Repair (${fix.files.join(', ') || 'no file changed'}): ${fix.description}`] : [];
  return [
    `Attempt ${attempt}: ${verdict.summary}.`,
    ...errors.map(({ description }) => `  ${description}`),
    ...repaired,
  ];
}
