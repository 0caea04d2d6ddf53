import { z } from 'zod';
import { groupBy, within } from '../project/conventions.js';
import { readJsonLines, type Step, type TestResult, type Transcript } from './runner.js';

const MAX_TEXT = 6000;
const TOOLCHAIN =
  /^.*(requires go >= \S+|module requires Go \S+|C compiler .* not found|exec: "\w+": executable file not found).*$/m;
const OUTCOMES: Record<string, TestResult['outcome']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const text = z.string().default('');
const eventSchema = z.object({ Action: z.string(), Package: text, Test: text, Output: text });

type GoEvent = z.output<typeof eventSchema>;

/** Reads `go test -json`. Before Go 1.24 a build's errors are not in it, but on stderr. */
export function readGoReport(transcript: Transcript, folder: string, module?: string): ReturnType<Step['read']> {
  const events = readJsonLines(transcript.report).flatMap((line) => eventSchema.safeParse(line).data ?? []);
  const built = transcript.output + join(events.filter(({ Action }) => Action === 'build-output'));
  const missing = TOOLCHAIN.exec(built)?.[0];
  if (missing)
    return { results: [], obstacles: [`No toolchain: this Go cannot build the project (${missing.trim()}).`] };

  const results: TestResult[] = [];
  const obstacles: string[] = [];
  const locate = (name: string): string =>
    within(folder, name.slice((module ?? `_${within(transcript.root, folder)}`).length + 1));
  const packages = groupBy(
    events.filter(({ Package }) => Package),
    ({ Package }) => Package,
  );
  let isBroken = /\[(build|setup) failed\]/.test(transcript.report.replace(/^\{.*/gm, ''));
  for (const [name, own] of [...packages].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const file = locate(name);
    const tests = readTests(own, file, transcript);
    results.push(...tests);
    const general = own.filter(({ Test }) => !Test);
    const said = join(general);
    if (/\[(build|setup) failed\]/.test(said)) isBroken = true;
    else if (tests.some(({ outcome }) => outcome === 'failed')) continue;
    else if (!general.some(({ Action }) => Action === 'pass' || Action === 'skip')) {
      const message = transcript.status === undefined ? transcript.ending : said;
      results.push({ name, file, outcome: 'failed', whole: true, message, output: said });
    } else if (!/^PASS$|\[no test files\]/m.test(said))
      obstacles.push(`The tests of ${name} exited with status 0 before they were done. Let TestMain call m.Run().`);
  }
  if (isBroken || (transcript.status && packages.size === 0)) results.push(...readBuilds(built, folder));
  return { results, obstacles };
}

/** One failure for each package, so that one's missing module does not excuse another's error. */
function readBuilds(built: string, file: string): TestResult[] {
  const [preamble = '', ...packages] = `\n${built}`.split(/^(?=# )/m);
  return (packages.length > 0 ? packages : [preamble]).map((said) => {
    // An older Go names the module only in the line where it tried to download it.
    const output = (said.includes('lookup disabled') && said !== preamble ? preamble + said : said).slice(0, MAX_TEXT);
    return { name: 'the build', file, outcome: 'failed', whole: true, type: 'BuildError', message: output, output };
  });
}

function readTests(events: GoEvent[], file: string, { status, ending }: Transcript): TestResult[] {
  const tests = [
    ...groupBy(
      events.filter(({ Test }) => Test),
      ({ Test }) => Test,
    ),
  ];
  const results = tests.map(([name, own]): TestResult => {
    const actions = own.map(({ Action }) => Action);
    // When the process exits inside a test, an older Go gives that test the package's outcome.
    const hasVerdict = own.some(({ Output }) => /^\s*--- (PASS|FAIL|SKIP): /.test(Output));
    const outcome = hasVerdict
      ? OUTCOMES[actions.includes('fail') ? 'fail' : (actions.findLast((each) => each in OUTCOMES) ?? '')]
      : undefined;
    if (outcome && outcome !== 'failed') return { name, file, outcome };
    const output = join(own);
    const said = output.replace(/\ngoroutine \d+[^]*/, '');
    const cut = status === undefined ? ending : 'The process exited before this test was done.';
    return { name, file, outcome: 'failed', message: outcome ? said : `${cut}\n${said}`, output };
  });
  const failed = results.filter(({ outcome }) => outcome === 'failed');
  for (const result of failed) {
    const hasFailedPart = failed.some(({ name }) => name.startsWith(`${result.name}/`));
    result.follows = hasFailedPart && !/^\s+\S+\.go:\d+: /m.test(result.output ?? '');
    // A subtest's panic is printed after its parent's verdict.
    const parent = failed.find(({ name }) => result.name.startsWith(`${name}/`));
    if (parent && !result.output?.trim()) Object.assign(result, { message: parent.message, output: parent.output });
  }
  return results;
}

/** Without the lines that only frame a test, and without what differs from run to run. */
function join(events: GoEvent[]): string {
  return events
    .map(({ Output }) => Output)
    .join('')
    .replace(/^(=== [A-Z]+ |\s*--- (PASS|FAIL|SKIP): |(ok|FAIL)\s+\S+\s+[\d.]+s).*\n/gm, '')
    .slice(0, MAX_TEXT);
}
