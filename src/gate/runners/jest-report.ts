import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { readJsonLines, type TestResult, type Transcript } from './runner.js';

const MAX_TEXT = 6000;

const reportSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().default(''),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** Jest and Vitest write one format, and only at their end. */
export function readJestReport({ report, output, ending, root }: Transcript, folder: string): TestResult[] {
  const parsed = reportSchema.safeParse(readJsonLines(report)[0]).data;
  if (!parsed)
    return [
      {
        name: 'the run',
        file: folder,
        outcome: 'failed',
        whole: true,
        message: ending,
        output: output.slice(-MAX_TEXT),
      },
    ];
  const suites = parsed.testResults.toSorted((left, right) => (left.name < right.name ? -1 : 1));
  return suites.flatMap((suite) => {
    const file = suite.name.replace(`${root}/`, '');
    const results = suite.assertionResults.map(({ ancestorTitles, title, status, failureMessages }): TestResult => {
      const name = [...ancestorTitles, title].filter(Boolean).join(' > ');
      if (status === 'failed') return { name, file, ...describe(failureMessages?.join('\n') ?? '') };
      return { name, file, outcome: status === 'passed' ? 'passed' : 'skipped' };
    });
    if (suite.status !== 'failed' || results.some(({ outcome }) => outcome === 'failed')) return results;
    // To Jest, a file without tests is an error. Here it is a file without tests, as under the other runners.
    if (/must contain at least one test|No test suite found in file/.test(suite.message)) return results;
    return [...results, { name: file, file, whole: true, ...describe(suite.message) }];
  });
}

function describe(coloured: string): Pick<TestResult, 'outcome' | 'type' | 'message' | 'output'> {
  const output = stripVTControlCharacters(coloured).replace('● Test suite failed to run', '').trim().slice(0, MAX_TEXT);
  const message = output
    .split('\n')
    .filter((line) => !/^\s*(at |>? *\d* \|)/.test(line))
    .join('\n');
  const type = /^(Error: )?expect\(/.test(message) ? 'AssertionError' : (/^(\w*Error)\b/.exec(message)?.[1] ?? 'Error');
  return { outcome: 'failed', type, message, output };
}
