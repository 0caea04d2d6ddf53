import type { Command } from 'commander';
import { InlineToolExecutor } from '../../index.js';
import { EXIT } from '../exit-status.js';
import { listExamples } from '../help.js';
import { printJson } from '../print.js';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('show what this machine enforces, and how to get the rest')
    .option('--json', 'print the diagnosis as JSON')
    .addHelpText('after', listExamples('doctor', 'doctor --json'))
    .action(async () => {
      const executor = new InlineToolExecutor();
      const diagnosis = await executor.diagnose().finally(() => executor.close());
      printJson(diagnosis);
      process.exitCode = diagnosis.isolation ? EXIT.success : EXIT.unable;
    });
}
