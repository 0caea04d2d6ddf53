import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then, When } from '@cucumber/cucumber';
import type { Draft } from 'inline-tool-executor';
import { type CommitOutcome, type Feedback, testAndCommit, type TestAndCommitOptions } from 'inline-tool-executor/gate';
import { assertLike, show } from '../support/matching.js';
import { Subjects } from '../support/subjects.js';
import { describeTree } from '../support/trees.js';
import type { Scenario } from '../support/world.js';
import { Gate } from './gate.js';

/** The next or the last call of testAndCommit(). */
class Submission {
  /** One for each failed attempt, in the place of a model. Once they run out, a repair does nothing. */
  repairs: (() => Promise<string | undefined>)[] = [];
  projectBefore: unknown;
}

interface Session {
  session_id: string;
  executions: { timestamp: string; code_hash: string }[];
}

Given('a draft for the gate that writes {fields}', async function (this: Scenario, files: object) {
  this.draft = await (await this.of(Gate).openProject()).draft();
  await editDraft(this, files);
});

Given(
  /^a repair that (?:writes (\{.*\})(?: and says "(.*)")?|throws "(.*)")$/,
  function (this: Scenario, files: string, words?: string, error?: string) {
    this.of(Submission).repairs.push(async () => {
      if (error) throw new Error(error);
      await editDraft(this, this.parse<object>(files));
      return words ?? undefined;
    });
  },
);

When(
  /^I (try to )?send the (draft|context) through the gate(?: with (\{.*\}))?$/,
  async function (this: Scenario, tries: string | undefined, what: string, options?: string) {
    const target = what === 'draft' ? this.draft : await this.of(Gate).openProject();
    await this.act(Boolean(tries), () => send(this, target as Draft, this.parse(options ?? '{}')));
  },
);

Then(
  /^the gate (commits the draft|holds the draft back) as "([\w-]+)" after (\d) attempts?$/,
  async function (this: Scenario, verb: string, status: string, attempts: string) {
    const outcome = this.of(Subjects).get<CommitOutcome>('outcome');
    const committed = verb === 'commits the draft';
    assert.deepEqual(
      [outcome.status, outcome.committed, outcome.attempts.length],
      [status, committed, Number(attempts)],
      show(outcome),
    );
    if (committed) {
      assert.notDeepEqual(describeProject(this), this.of(Submission).projectBefore);
      await assert.rejects(this.draft!.changes(), { code: 'closed' });
    } else {
      assert.deepEqual(describeProject(this), this.of(Submission).projectBefore);
      assert.notDeepEqual(await this.draft!.changes(), []);
    }
  },
);

Then('the debug memory in {path} has a new session:', function (this: Scenario, path: string, fields: string) {
  const { memoryFile, attempts } = this.of(Subjects).get<CommitOutcome>('outcome');
  const folder = join(this.locate(path), 'sessions');
  const session: Session = JSON.parse(fs.readFileSync(memoryFile!, 'utf8'));
  assert.equal(memoryFile, join(folder, `${session.session_id}.json`));
  assert.ok(fs.readdirSync(folder).every((name) => name.endsWith('.json')));
  assertLike(session, this.parse(fields));
  assert.deepEqual(
    session.executions.map(({ timestamp }) => new Date(timestamp).toISOString()),
    attempts.map(({ startedAt }) => startedAt),
  );
  // The hash stays the same exactly when the repair in between changed no file.
  for (const [index, { code_hash: hash }] of session.executions.entries()) {
    assert.match(hash, /^[\da-f]{64}$/);
    assert.equal(hash === session.executions[index - 1]?.code_hash, attempts[index - 1]?.fix?.files.length === 0);
  }
});

async function send(scenario: Scenario, draft: Draft, options: TestAndCommitOptions) {
  const [submission, subjects] = [scenario.of(Submission), scenario.of(Subjects)];
  const repairs = submission.repairs.splice(0);
  const repair = async (feedback: Feedback) => {
    subjects.set('feedback', feedback);
    return repairs.shift()?.();
  };
  subjects.set('feedback', undefined);
  submission.projectBefore = describeProject(scenario);
  const outcome = await testAndCommit(scenario.executor, draft, {
    repair: repairs.length > 0 ? repair : undefined,
    signal: scenario.of(Gate).signal,
    ...options,
  });
  subjects.set('outcome', outcome);
  subjects.set('last attempt', outcome.attempts.at(-1));
  subjects.set('verdict', outcome.attempts.at(-1)?.verdict);
}

/** A file whose text is null is deleted. */
async function editDraft({ executor, target }: Scenario, files: object) {
  for (const [path, text] of Object.entries(files)) {
    if (text !== null) await target.write(path, text);
    else {
      const result = await executor.execute({ code: 'import os; os.remove(input_data)' }, target, { input: path });
      assert.ok(result.success, show(result));
    }
  }
}

/** Without the debug memory, which the gate writes whatever the outcome. */
function describeProject({ sandboxDir }: Scenario) {
  return Object.entries(describeTree(sandboxDir)).filter(([path]) => path.split('/')[0] !== '.aiwg');
}
