import type { Colour, Paint } from '../../base/colour.js';
import { escapeLine } from '../../base/escape.js';
import type { CaseComparison, Comparison, Trend } from '../compare.js';
import type { CaseResult, Run } from '../run.js';
import type { Verdict } from '../verdict.js';
import * as say from './wording.js';

const COLOURS: Record<Verdict | Trend, Colour> = {
  ...{ pass: 'green', fail: 'red', unknown: 'yellow' },
  ...{ regression: 'red', improvement: 'green', steady: 'green' },
};
const MAX_TROUBLES = 3;
const MAX_EVIDENCE_LINES = 6;

export function renderRun(run: Run, paint: Paint): string {
  const rows = run.cases.map((each) => ({
    verdict: each.verdict,
    cells: [
      say.describeCount(each),
      `${each.counts.unknown}`,
      say.describeRate(each),
      say.describeInterval(each),
      each.id,
    ],
  }));
  return joinBlocks([
    [`${paint('bold', escapeLine(run.suite))}: ${say.describeSetup(run)}`],
    renderTable(['passed', 'unknown', 'rate', '95% interval', 'case'], rows, paint),
    ...run.cases.map((each) => renderTroubles(each, paint)),
    [...say.listCaveats(run), `${paint(COLOURS[run.verdict], run.verdict)}: ${say.describeTotals(run)}`],
  ]);
}

export function renderComparison({ verdict, reason, drift, skillChanged, cases }: Comparison, paint: Paint): string {
  const rows = cases.map(({ id, verdict, before, after }) => ({
    verdict,
    cells: [describeSide(before), describeSide(after), id],
  }));
  const explained =
    drift.length > 0 && cases.every((each) => reason.startsWith(each.reason))
      ? []
      : cases.filter((each) => each.verdict !== 'steady' || each.before?.passRate !== each.after?.passRate);
  return joinBlocks([
    renderTable(['before', 'after', 'case'], rows, paint),
    explained.map((each) => escapeLine(`  ${each.id}: ${each.reason}`)),
    [
      ...(skillChanged ? [] : ['The skill is the same in both runs.']),
      `${paint(COLOURS[verdict], verdict)}: ${escapeLine(reason)}`,
    ],
  ]);
}

function describeSide(side: CaseComparison['before']): string {
  if (!side) return 'absent';
  const unknown = side.counts.unknown > 0 ? `, ${side.counts.unknown} unknown` : '';
  return `${say.describeCount(side)} (${say.describeInterval(side)})${unknown}`;
}

/** The case's name comes last, so that neither its length nor its script can bend the columns. */
function renderTable(head: string[], rows: { verdict: Verdict | Trend; cells: string[] }[], paint: Paint): string[] {
  const lines = [['verdict', ...head], ...rows.map(({ verdict, cells }) => [verdict, ...cells])];
  const widths = head.map((_, column) => lines.reduce((max, cells) => Math.max(max, cells[column]?.length ?? 0), 0));
  return lines.map((cells, index) => {
    const [first = '', ...rest] = cells.map((cell, column) => escapeLine(cell).padEnd(widths[column] ?? 0));
    const row = rows[index - 1];
    return row ? [paint(COLOURS[row.verdict], first), ...rest].join('  ') : paint('dim', [first, ...rest].join('  '));
  });
}

/** Each line of a tool's is indented and labelled, so that none can pass for ours, or for a command to a CI runner. */
function renderTroubles(result: CaseResult, paint: Paint): string[] {
  const troubles = say.listTroubles(result);
  const lines = troubles.slice(0, MAX_TROUBLES).flatMap(({ attempt, label, reasons }) => {
    const said = say.listEvidence(attempt).filter(([name]) => name === 'error' || name === 'stderr');
    const evidence = said.flatMap(([name, text]) => {
      // An error's first line is in the reasons already.
      const rest = text.split('\n').slice(name === 'error' ? 1 : 0);
      return rest.slice(-MAX_EVIDENCE_LINES).map((line) => paint('dim', `  ${name} | ${line}`));
    });
    const heading = `${paint(COLOURS[attempt.verdict], attempt.verdict)} in ${label} of ${escapeLine(result.id)}`;
    return [heading, ...reasons.map((reason) => `  - ${reason}`), ...(attempt.verdict === 'fail' ? evidence : [])];
  });
  const hidden = troubles.length - MAX_TROUBLES;
  return hidden > 0 ? [...lines, `The record has ${say.plural(hidden, 'more reason')}.`] : lines;
}

function joinBlocks(blocks: string[][]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
