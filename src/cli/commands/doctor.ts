import type { Command } from 'commander';
import { paintFor } from '../../base/colour.js';
import { isInContainer } from '../../base/container.js';
import { escapeLine } from '../../base/escape.js';
import { type Diagnosis, type Guarantee, InlineToolExecutor } from '../../index.js';
import { INTERPRETER_NAMES } from '../../tool/interpreter-options.js';
import { EXIT } from '../exit-status.js';
import { listExamples } from '../help.js';
import { noteFlags } from '../hints.js';
import { print, printJson } from '../print.js';

const MEANINGS: Record<Guarantee, string> = {
  files: 'a tool reads and writes only what it was granted',
  network: 'a tool has no network unless it was granted',
  signals: 'a tool cannot signal other processes',
  cleanup: 'no process outlives its call',
  resources: 'memory, processes and disk are limited',
};

const IN_A_CONTAINER =
  'This is a container, where the landlock backend needs only python3 in the image ("RUN apt-get update && apt-get ' +
  'install -y python3") and Docker 23 or later. bwrap works there only with "--security-opt seccomp=unconfined ' +
  '--security-opt apparmor=unconfined --security-opt systempaths=unconfined".';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('show what this machine enforces, and how to get the rest')
    .option('--python <path>', "the Python to check, such as a virtualenv's")
    .option('--json', 'print the diagnosis as JSON')
    .addHelpText('after', listExamples('doctor', 'doctor --python .venv/bin/python --json'))
    .action(async ({ python, json }: { python?: string; json?: boolean }) => {
      const executor = new InlineToolExecutor({ interpreters: { python } });
      const found = await executor.diagnose().finally(() => executor.close());
      const diagnosis = { ...found, advice: [...found.advice, ...noteFlags(found.advice), ...adviseContainer(found)] };
      if (json) printJson(diagnosis);
      else show(diagnosis);
      process.exitCode = diagnosis.isolation ? EXIT.success : EXIT.unable;
    });
}

/** Installing bwrap, as the library advises where it is missing, is not enough under Docker's defaults. */
function adviseContainer({ isolation, advice }: Diagnosis): string[] {
  const isCovered =
    isolation === 'namespaces' || isolation === 'bubblewrap' || advice.some((each) => each.includes('--security-opt'));
  return isInContainer() && !isCovered ? [IN_A_CONTAINER] : [];
}

function show({ isolation, overlay, unenforced, proved, interpreters, advice }: Diagnosis): void {
  const paint = paintFor(process.stdout);
  const row = (label: string, text: string): void => print(`${label.padEnd(11)}${text}`);
  row('sandbox', isolation ? paint('green', isolation) : paint('red', 'none works here, so no tool will run'));
  if (isolation) {
    row('staging', overlay ? 'overlay' : 'copy');
    for (const [name, meaning] of Object.entries(MEANINGS)) {
      const isMissing = unenforced.includes(name as Guarantee);
      row(name, `${isMissing ? paint('yellow', 'not enforced') : paint('green', 'enforced')}: ${meaning}`);
    }
    const refused = proved.filter((name) => name !== 'python');
    row('proved', `a trial tool was refused each of: ${refused.join(', ')}`);
  }
  const start = proved.includes('python') ? 'started in the sandbox' : paint('red', 'did not start in the sandbox');
  for (const name of INTERPRETER_NAMES) {
    const note = name === 'python' && isolation ? `, ${start}` : '';
    row(name, interpreters[name] ? escapeLine(interpreters[name]) + note : paint('yellow', 'not found'));
  }
  print();
  print(paint('bold', advice.length > 0 ? 'To get the rest:' : 'Nothing is missing.'));
  for (const cure of advice) print(`- ${escapeLine(cure)}`);
}
