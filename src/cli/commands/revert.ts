import type { Command } from 'commander';
import { escapeLine } from '../../base/escape.js';
import { listExamples } from '../help.js';
import { DIR_OPTION, findCommit, withTracker } from '../history.js';
import { untilInterrupted } from '../interrupt.js';
import { print, printJson } from '../print.js';
import { printChanges } from '../show-changes.js';

export function addRevertCommand(program: Command): void {
  program
    .command('revert')
    .description("take one call's changes back, unless that would destroy a later edit")
    .argument('<id>', 'the id that "log" shows, or its start')
    .option(...DIR_OPTION)
    .option('--json', 'print the new commit as JSON')
    .addHelpText('after', listExamples('revert 3f2a9c1e', 'revert 3f2a9c1e --dir ./work --json'))
    .action((start: string, { dir, json }: { dir: string; json?: boolean }) =>
      withTracker(dir, async (tracker) => {
        const id = await findCommit(tracker, start);
        // Ctrl-C waits for a revert that has begun.
        const commit = await untilInterrupted(() => tracker.revert(id));
        if (json) return printJson(commit);
        print(`Reverted ${escapeLine(id)}, as commit ${commit.id}:`);
        printChanges(commit.changes);
      }),
    );
}
