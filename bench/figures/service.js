// What a service sees: it opens a context on a new directory for each request, and has several requests at a time.
import { join } from 'node:path';
import { SkillContext } from 'inline-tool-executor';
import { bare, compare, expectSuccess, race } from '../measure.js';

const PYTHON = { code: 'print("hi")' };
const PANDAS = { code: 'import pandas\nprint("hi")' };
const AT_A_TIME = 4;

let count = 0;

/** Opening and closing the context are part of the call. */
function inNewContext(executor, folder, tool) {
  return async () => {
    const options = { sandboxDir: join(folder, `request-${count++}`), stateDir: join(folder, 'state'), writable: true };
    const context = await SkillContext.open(options);
    await expectSuccess(executor.execute(tool, context)).finally(() => context.close());
  };
}

function sideBySide(calls, run) {
  const lane = async () => {
    for (let done = 0; done < calls / AT_A_TIME; done++) await run();
  };
  return () => Promise.all(Array.from({ length: AT_A_TIME }, lane));
}

function compareRates(figure, [calls, times], [bareCalls, bareTimes], target) {
  const [ours, plain] = [(1000 * calls) / times.median, (1000 * bareCalls) / bareTimes.median];
  return { figure, value: ours / plain, detail: `${ours.toFixed(1)} / ${plain.toFixed(1)} a second`, ...target };
}

export async function newContext({ isolation, python, folder, createExecutor, rounds }) {
  const fresh = inNewContext(createExecutor(), folder, PYTHON);
  const times = await race({ bare: () => bare(python, '-c', PYTHON), fresh }, rounds);
  const target = isolation !== 'bubblewrap' && { most: 0.6 };
  return [{ ...compare('one call in a new context and directory, over bare', times.fresh, times.bare, target), times }];
}

export async function underLoad({ isolation, python, folder, createExecutor, openContext, rounds }) {
  const [executor, context, calls] = [createExecutor(), await openContext('load'), 100];
  const times = await race(
    {
      bare: sideBySide(calls, () => bare(python, '-c', PYTHON)),
      fresh: sideBySide(calls, inNewContext(createExecutor(), folder, PYTHON)),
      shared: sideBySide(calls, () => expectSuccess(executor.execute(PYTHON, context))),
    },
    rounds / 5,
    400,
  );
  const row = (figure, ours, least) =>
    compareRates(figure, [calls, ours], [calls, times.bare], isolation !== 'bubblewrap' && { least });
  return [
    row('calls a second, four at a time, in new contexts, over bare', times.fresh, 1),
    row('the same in one context', times.shared, 1.4),
  ];
}

export async function pandasService({ isolation, python, folder, createExecutor, rounds }) {
  const isForked = isolation !== 'bubblewrap';
  const ours = inNewContext(createExecutor({ preload: { python: ['pandas'] } }), folder, PANDAS);
  const [plain, calls, bareCalls] = [() => bare(python, '-c', PANDAS), isForked ? 60 : 8, 8];
  const one = await race({ bare: plain, ours }, rounds / 4);
  const many = await race({ bare: sideBySide(bareCalls, plain), ours: sideBySide(calls, ours) }, rounds / 10, 400);
  return [
    compare('pandas preloaded: one call in a new context, over bare', one.ours, one.bare, isForked && { most: 0.12 }),
    compareRates('its rate, four at a time', [calls, many.ours], [bareCalls, many.bare], isForked && { least: 8 }),
  ];
}
