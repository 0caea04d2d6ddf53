import fs from 'node:fs';
import type { Command } from 'commander';
import { paintFor } from '../../base/colour.js';
import { InlineToolError } from '../../index.js';
import type { Run } from '../../suite/index.js';
import { EXIT, refuseUsage } from '../exit-status.js';
import { listExamples } from '../help.js';
import { print, printJson } from '../print.js';

const STATUSES = { steady: EXIT.success, improvement: EXIT.success, regression: EXIT.failure, unknown: EXIT.unable };
const FROM_END = new Map([
  ['latest', -1],
  ['previous', -2],
]);

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('say whether a skill got worse between two runs of a suite')
    .argument('<before>', 'a record\'s file, an id or its start, "latest" or "previous"')
    .argument('<after>', 'the same')
    .option('--store <dir>', 'where records are kept', '.assay/runs')
    .option('--json', 'print the comparison as JSON')
    .addHelpText('after', listExamples('compare previous latest', 'compare baseline.json latest --json'))
    .action(async (before: string, after: string, { store, json }: { store: string; json?: true }) => {
      const { compareRuns } = await import('../../suite/compare.js');
      const { renderComparison } = await import('../../suite/reports/terminal.js');
      const comparison = compareRuns(await findRun(before, store), await findRun(after, store));
      if (json) printJson(comparison);
      else print(renderComparison(comparison, paintFor(process.stdout)));
      process.exitCode = STATUSES[comparison.verdict];
    });
}

async function findRun(name: string, dir: string): Promise<Run> {
  const { readRun } = await import('../../suite/read-run.js');
  const { RunStore } = await import('../../suite/run-store.js');
  if (/\/|\.json$/.test(name) || fs.statSync(name, { throwIfNoEntry: false })?.isFile()) return readRun(name);

  // Looking for a run is no reason to make the folder.
  const store = fs.existsSync(dir) ? await RunStore.open(dir) : undefined;
  const ids = (await store?.listIds()) ?? [];
  const place = FROM_END.get(name);
  const matches = ids.includes(name) ? [name] : ids.filter((id) => name && id.startsWith(name));
  if (matches.length > 1) throw refuseUsage(`${matches.length} runs start with "${name}". Give more of the id.`);
  const id = matches[0] ?? (place && ids.filter((each) => /^\d{8}-\d{9}-/.test(each)).at(place));
  if (store && id) return store.load(id);
  const known = ids.length > 0 ? `It has ${ids.length}, the last being ${String(ids.at(-1))}` : 'It has none';
  throw new InlineToolError('not-found', `No run "${name}" is in ${dir}. ${known}. Give an id, or a record's file.`);
}
