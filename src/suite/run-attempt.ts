import type { Skill } from '../skills/index.js';
import { askForEvidence } from './adapters/ask-adapter.js';
import type { Host, HostAdapter } from './adapters/host-adapter.js';
import { checkAssertions, type Outcome } from './assertions/check-assertions.js';
import { excerpt, messageOf } from './excerpt.js';
import type { Folder } from './files/folder.js';
import { openWorkspace, type Workspace } from './files/workspace.js';
import { findChanges } from './find-changes.js';
import { type Attempt, toUnknown } from './run.js';
import type { Case } from './suite.js';
import { waitAtMost } from './time-limit.js';
import { combineVerdicts } from './verdict.js';

export interface AttemptOrder {
  adapter: HostAdapter;
  host: Host;
  skill: Skill;
  testCase: Omit<Case, 'fixture'>;
  fixture?: Folder;
  number: number;
  signal?: AbortSignal;
}

const KEPT_CHARS = 4000;
const KEPT_ITEMS = 50;
/** Closing waits for the context's running calls, and a hung adapter may have left one. */
const CLOSE_MS = 10_000;

/** One attempt, from an empty directory to its record, here or on a worker. It never rejects. */
export async function runAttempt(order: AttemptOrder): Promise<Attempt> {
  const { adapter, host, skill, testCase, fixture, number, signal } = order;
  const { id: caseId, tool, input, args, stdin, prompt, timeoutMs, expect } = testCase;
  const start = performance.now();
  const elapsed = (): number => Math.round(performance.now() - start);
  let workspace: Workspace | undefined;
  try {
    workspace = await openWorkspace(fixture, adapter.grants ?? { network: host.network });
    const task = {
      caseId,
      attempt: number,
      skill,
      tool,
      prompt,
      stdin,
      workspace,
      ...structuredClone({ input, args }),
    };
    const evidence = await askForEvidence(adapter, task, { timeoutMs, signal });

    const areJudged = expect.some(({ type }) => type === 'side_effect');
    const outcome = await findChanges(evidence, {
      dir: workspace.dir,
      fixture: fixture?.entries ?? new Map(),
      areJudged,
    });
    const checks = await checkAssertions(expect, outcome);
    const attempt = { number, verdict: combineVerdicts(checks), durationMs: elapsed(), checks };
    return hidePlaces({ ...attempt, evidence: abridge(outcome) }, skill, workspace);
  } catch (error) {
    return hidePlaces({ ...toUnknown(number, messageOf(error)), durationMs: elapsed() }, skill, workspace);
  } finally {
    if (workspace) await waitAtMost(workspace.close(), CLOSE_MS);
  }
}

function abridge({ evidence, changes }: Outcome): Attempt['evidence'] {
  const cut = (text?: string): string | undefined => (text ? excerpt(text, KEPT_CHARS) : undefined);
  return {
    enforced: evidence.writes !== undefined,
    exitCode: evidence.exitCode,
    error: cut(evidence.error),
    value: cut(JSON.stringify(evidence.value)),
    stdout: cut(evidence.stdout),
    stderr: cut(evidence.stderr),
    trace: evidence.trace?.slice(0, KEPT_ITEMS).map((name) => excerpt(name, 200)),
    changes: changes.slice(0, KEPT_ITEMS).map(({ path, kind, type }) => ({ path, kind, type })),
    changeCount: changes.length,
  };
}

/** Names in place of paths let the same failure read alike in every attempt and on every machine. Drops `undefined`. */
function hidePlaces(attempt: Attempt, { root }: Skill, workspace?: Workspace): Attempt {
  const skillDir = new RegExp(`${root.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?!\\.?[\\w-])`, 'g');
  const hide = (text: string): string => {
    const rest = workspace ? text.replaceAll(workspace.dir, '$WORKSPACE') : text;
    return root === '/' ? rest : rest.replace(skillDir, '$SKILL_DIR');
  };
  const json = JSON.stringify(attempt, (_, value: unknown) => (typeof value === 'string' ? hide(value) : value));
  return JSON.parse(json) as Attempt;
}
