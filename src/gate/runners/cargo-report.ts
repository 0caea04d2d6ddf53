import type { Step, TestResult, Transcript } from './runner.js';

const MAX_TEXT = 6000;
const TOOLCHAIN =
  /^.*(linker `.*` not found|requires rustc \S+|is not supported by the following package|feature `edition\d+` is required|older than the `\d+` edition|lock file version `?\d+`? (was found|requires)).*$/m;
const SUITE = /^ +(?:Running (?:unittests )?(\S.*?)(?: \(.*\))?|(Doc-tests) \S+)$/m;

/**
 * Stable Rust has no machine-readable report, so this reads the text. A suite says how many tests it has before it
 * runs any, and it counts as complete only if that many ended and it summed them up.
 */
export function readCargoReport(transcript: Transcript, file: string): ReturnType<Step['read']> {
  const [built = '', ...parts] = transcript.report.split(SUITE);
  const results: TestResult[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    results.push(...readSuite(parts[at] ?? 'doc', parts[at + 2] ?? '', file, transcript, at + 3 >= parts.length));
  }
  if (transcript.status === 0 || results.some(({ outcome }) => outcome === 'failed')) return { results };
  const said =
    parts.length > 0 ? transcript.report.slice(-MAX_TEXT) : built.slice(Math.max(0, built.search(/^error/m)));
  const missing = TOOLCHAIN.exec(said)?.[0];
  if (missing) return { results, obstacles: [`No toolchain: this Rust cannot build the project (${missing.trim()}).`] };
  const output = said.slice(0, MAX_TEXT);
  const message = transcript.status === undefined ? transcript.ending : output.replace(/^ *\d* +\|.*\n/gm, '');
  const isBuild = parts.length === 0;
  const failure = {
    name: isBuild ? 'the build' : 'the run',
    type: isBuild ? 'BuildError' : undefined,
    message,
    output,
  };
  return { results: [...results, { file, outcome: 'failed', whole: true, ...failure }] };
}

function readSuite(suite: string, text: string, file: string, transcript: Transcript, isLast: boolean): TestResult[] {
  // Newer versions run a crate's examples in two batches.
  const [, ...batches] = text.split(/^running (\d+) tests?$/m);
  const cut =
    isLast && transcript.status === undefined ? transcript.ending : 'The process exited before its tests were done.';
  const results: TestResult[] = [];
  for (let at = 0; at < batches.length; at += 2) {
    const body = batches[at + 1] ?? '';
    const [listed = ''] = body.split(/^(?:failures:|test result: .*)$/m);
    const [, ...pieces] = listed.split(/^test (.+?) \.\.\. /m);
    const tests: TestResult[] = [];
    for (let next = 0; next < pieces.length; next += 2) {
      const [title = '', rest = ''] = pieces.slice(next, next + 2);
      // A line number would change an example's name whenever the code above it grows.
      const name = `${suite}: ${title.replace(/ \(line \d+\)| - should panic$/g, '')}`;
      const word = /(ok|FAILED|^ignored.*)\s*$/.exec(rest.slice(-500))?.[1];
      if (word && word !== 'FAILED') tests.push({ name, file, outcome: word === 'ok' ? 'passed' : 'skipped' });
      else {
        const output = (word ? quoteFailure(body, title) : rest)
          .replace(/(?<=^thread '.*') \(\d+\)/gm, '')
          .slice(0, MAX_TEXT);
        tests.push({ name, file, outcome: 'failed', message: word ? output : `${cut}\n${output}`, output });
      }
    }
    const isComplete =
      tests.length === Number(batches[at]) && /^test result: \w+\. \d+ passed; \d+ failed; /m.test(body);
    if (!isComplete && !tests.some(({ message }) => message?.startsWith(cut)))
      tests.push({ name: suite, file, outcome: 'failed', whole: true, message: cut, output: body.slice(-MAX_TEXT) });
    results.push(...tests);
  }
  return results;
}

function quoteFailure(body: string, title: string): string {
  const after = body.split(`---- ${title.replace(/ - (should panic|compile.*)$/, '')} stdout ----\n`)[1] ?? '';
  return (after.split(/^(?:---- .* stdout ----|failures:)$/m)[0] ?? '')
    .replace(/^note: run with `RUST_BACKTRACE.*/m, '')
    .trim();
}
