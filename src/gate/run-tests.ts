import { withPublicErrors } from '../base/errors.js';
import { parseOptions } from '../base/parse-options.js';
import { type Draft, InlineToolError, type InlineToolExecutor, type SkillContext } from '../index.js';
import { openTree } from '../workspace/open-tree.js';
import { checkExecutor, evaluate } from './evaluate.js';
import { type TestOptions, testSchema } from './options.js';
import { discover } from './project/discover.js';
import { findLayers } from './project/layers.js';
import { Store } from './store.js';
import { sealRecord } from './verdict/record.js';
import { fit, type Verdict } from './verdict/verdict.js';

const MAX_RECORD_DIR = 500;

/**
 * Finds a project's tests and runs them in the sandbox, with no network and no lasting writes. It resolves whatever
 * the tests do; only the host's own mistake throws.
 */
export function runTests(
  executor: InlineToolExecutor,
  context: SkillContext | Draft,
  options?: TestOptions,
): Promise<Verdict> {
  return withPublicErrors(() => giveVerdict(executor, context, options));
}

async function giveVerdict(
  executor: InlineToolExecutor,
  context: SkillContext | Draft,
  options: unknown,
): Promise<Verdict> {
  checkExecutor(executor, 'runTests');
  const { files, timeoutMs, signal, recordDir, ...settings } = parseOptions(testSchema, options, 'runTests');
  const layers = findLayers(openTree(context), settings.layers);
  const store =
    recordDir === undefined ? undefined : new Store('context' in context ? context.context : context, recordDir);
  if (JSON.stringify(store?.inSandbox ?? '').length > MAX_RECORD_DIR) {
    throw new InlineToolError(
      'invalid-option',
      `recordDir is over ${MAX_RECORD_DIR} characters. Choose a shorter path.`,
    );
  }
  const forRecord = { recordDir: store?.inSandbox };
  const { verdict, callIds, digests } = await evaluate({
    executor,
    target: context,
    layers,
    timeoutMs,
    signal,
    choose: (project) => discover(project, files),
    isSelection: files !== undefined,
    forRecord,
  });
  if (verdict.status === 'unable_to_evaluate') return fit(verdict);

  const record = sealRecord({
    version: 1,
    role: 'unit_test_runner',
    callIds,
    createdAt: new Date().toISOString(),
    status: verdict.status,
    suite: files ? 'selected' : 'all',
    tests: verdict.tests,
    treeSha256: digests[0] ?? '',
    layers: layers.map((layer, index) => ({ ...layer, sha256: digests[index + 1] ?? '' })),
    ...forRecord,
  });
  await store?.write(`promotion-${callIds[0] ?? ''}.json`, record).catch((error: unknown) => {
    const description = `The record could not be saved in "${store.path}": ${(error as Error).message}`;
    verdict.findings.unshift({ severity: 'warning', description });
  });
  return fit({ ...verdict, record });
}
