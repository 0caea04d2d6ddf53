import type { Command } from 'commander';
import { paintFor } from '../../base/colour.js';
import { escapeLine } from '../../base/escape.js';
import { listExamples } from '../help.js';
import { DIR_OPTION, withTracker } from '../history.js';
import { print, printJson } from '../print.js';
import { printChanges } from '../show-changes.js';

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('list the calls that changed a directory, oldest first')
    .option(...DIR_OPTION)
    .option('--json', 'print the commits as JSON')
    .addHelpText('after', listExamples('log', 'log --dir ./work --json'))
    .action(async ({ dir, json }: { dir: string; json?: boolean }) => {
      const commits = await withTracker(dir, (tracker) => tracker.history());
      if (json) return printJson(commits);
      if (commits.length === 0) print('No tool has changed this directory.');
      const paint = paintFor(process.stdout);
      for (const { id, startedAt, toolName, changes } of commits) {
        print(
          `${paint('yellow', escapeLine(id))} ${escapeLine(startedAt.replace(/\.\d+/, ''))} ${paint('bold', escapeLine(toolName))}`,
        );
        printChanges(changes, 10);
      }
    });
}
