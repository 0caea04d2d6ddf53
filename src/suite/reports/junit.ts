import type { CaseResult, Run } from '../run.js';
import { countVerdicts } from '../verdict.js';
import { type Markup, markup } from './markup.js';
import { describeCount, describeInterval, listCaveats, listEvidence, listTroubles, type Trouble } from './wording.js';

/** One test for each case. A case that is `unknown` is an error, since CI would show a skipped one as green. */
export function renderJunit(run: Run): string {
  const { fail, unknown } = countVerdicts(run.cases);
  const totals = markup`tests="${run.cases.length}" failures="${fail}" errors="${unknown}" time="${run.durationMs / 1000}"`;
  const pins = Object.entries(run.pins).map(([name, digest]): [string, string] => [`pin.${name}`, String(digest)]);
  const facts = { run: run.id, adapter: run.host.name, mode: run.host.mode, measurement: String(run.measurement) };
  const properties = [...Object.entries(facts), ...pins].map(
    ([name, value]) => markup`      <property name="${name}" value="${value}"/>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="${run.suite}" ${totals}>
  <testsuite name="${run.suite}" ${totals} skipped="0" timestamp="${run.startedAt.slice(0, 19)}">
    <properties>
${properties}    </properties>
${run.cases.map((each) => renderCase(each, run))}  </testsuite>
</testsuites>
`.source;
}

function renderCase(result: CaseResult, run: Run): Markup {
  const seconds = result.attempts.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  const summary = `${describeCount(result)} passed, ${result.counts.unknown} unknown, 95% interval ${describeInterval(result)}`;
  const troubles = listTroubles(result);
  const tag = result.verdict === 'fail' ? 'failure' : 'error';
  const message = `${summary}. ${troubles[0]?.reasons[0] ?? ''}`;
  const details = troubles.map(describeTrouble).join('\n\n');
  const problem = markup`      <${tag} type="${result.verdict}" message="${message}">${details}</${tag}>\n`;
  return markup`    <testcase name="${result.id}" classname="${run.suite}" time="${seconds}">
${result.verdict === 'pass' ? '' : problem}      <system-out>${[summary, ...listCaveats(run)].join('\n')}</system-out>
    </testcase>
`;
}

function describeTrouble({ attempt, label, reasons }: Trouble): string {
  const evidence = listEvidence(attempt).map(([name, text]) => `${name}: ${text.replaceAll('\n', '\n    ')}`);
  return [`${attempt.verdict}: ${label}`, ...reasons, ...evidence].join('\n  ');
}
