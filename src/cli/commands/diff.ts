import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Command } from 'commander';
import { listExamples } from '../help.js';
import { DIR_OPTION, findCommit, withTracker } from '../history.js';
import { printJson, printProblem } from '../print.js';
import { printDiff } from '../show-changes.js';

export function addDiffCommand(program: Command): void {
  program
    .command('diff')
    .description('show what one call changed, as a patch')
    .argument('<id>', 'the id that "log" shows, or its start')
    .option(...DIR_OPTION)
    .option('--json', 'print the id and the patch as JSON')
    .addHelpText('after', listExamples('diff 3f2a9c1e', 'diff 3f2a9c1e --dir ./work > change.patch'))
    .action((start: string, { dir, json }: { dir: string; json?: boolean }) =>
      withTracker(dir, async (tracker) => {
        const id = await findCommit(tracker, start);
        const diff = await tracker.diff(id);
        if (json) printJson({ id, diff });
        else printDiff(diff);
        const prefix = diff && findPrefix(fs.realpathSync(dir));
        if (prefix && !json)
          printProblem('hint', `git passes over this patch unless told its folder: git apply --directory=${prefix}`);
      }),
    );
}

/** Where a folder lies in its git repository, if it is in one. */
function findPrefix(folder: string, top = folder): string | undefined {
  if (fs.existsSync(join(top, '.git'))) return relative(top, folder);
  return top === '/' ? undefined : findPrefix(folder, dirname(top));
}
