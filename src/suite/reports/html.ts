import type { CaseResult, Run } from '../run.js';
import { STYLE } from './html-style.js';
import { type Markup, markup } from './markup.js';
import * as say from './wording.js';

/** One page with no script, which asks for nothing and whose policy would allow nothing. */
export function renderHtml(run: Run): string {
  const troubled = run.cases.flatMap((each, index) => (each.verdict === 'pass' ? [] : renderTroubles(each, index)));
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${run.suite}: ${run.verdict}</title>
<style>${STYLE}</style>
</head>
<body>
<h1 class="${run.verdict}">${run.suite}: <span class="verdict">${run.verdict}</span></h1>
<p>${say.describeTotals(run)}.</p>
<p class="faint">${say.describeSetup(run)}. Started ${run.startedAt}, took ${(run.durationMs / 1000).toFixed(1)} s.</p>
${say.listCaveats(run).map((caveat) => markup`<p class="caveat">${caveat}</p>\n`)}
<h2>Pass rates</h2>
<div class="scroll"><table>
<thead><tr><th>Case</th><th>Verdict</th><th class="number">Passed</th><th class="number">Unknown</th><th class="number">Rate</th>
<th class="plot"><span class="axis"><span>0</span><span>0.5</span><span>1</span></span></th><th>95% interval</th></tr></thead>
<tbody>
${run.cases.map(renderRow)}</tbody>
</table></div>
<p class="faint">The dot is the pass rate and the bar its 95% Wilson interval. Unknown attempts are left out of both.</p>
${troubled.length > 0 ? markup`<h2>What did not pass</h2>\n${troubled}` : ''}
<h2>Run and pins</h2>
<dl>${Object.entries({ run: run.id, ...run.pins }).map(([name, value]) => markup`<dt>${name}</dt><dd><code>${value}</code></dd>\n`)}</dl>
</body>
</html>
`.source;
}

function renderRow(result: CaseResult, index: number): Markup {
  const { id, verdict, counts } = result;
  const name = verdict === 'pass' ? id : markup`<a href="#case-${index}">${id}</a>`;
  const numbers = [say.describeCount(result), counts.unknown, say.describeRate(result)];
  return markup`<tr class="${verdict}"><th scope="row">${name}</th><td class="verdict">${verdict}</td>
${numbers.map((number) => markup`<td class="number">${number}</td>`)}
<td class="plot">${drawInterval(result)}</td><td>${say.describeInterval(result)}</td></tr>
`;
}

function drawInterval(result: CaseResult): Markup {
  const [low, high] = result.interval;
  const at = (rate: number): string => `${(rate * 100).toFixed(2)}%`;
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((rate) => markup`<line x1="${at(rate)}" x2="${at(rate)}" y2="18"/>`);
  const isJudged = result.counts.pass + result.counts.fail > 0;
  const dot = isJudged ? markup`<circle cx="${at(result.passRate)}" cy="9" r="5"/>` : '';
  const bar = markup`<rect x="${at(low)}" y="4" width="${at(high - low)}" height="10" rx="2"/>`;
  return markup`<svg role="img" aria-label="${say.describeInterval(result)}">${ticks}${bar}${dot}</svg>`;
}

function renderTroubles(result: CaseResult, index: number): Markup {
  const troubles = say.listTroubles(result).map((trouble, rank) => renderTrouble(trouble, rank === 0));
  return markup`<h3 id="case-${index}">${result.id}</h3>\n${troubles}`;
}

/** Attempts with the same reasons can still differ in what they printed, so each distinct evidence is shown. */
function renderTrouble({ attempt, label, reasons, others }: say.Trouble, isOpen: boolean): Markup {
  const first = renderEvidence(attempt);
  const rest = others.flatMap((other) => {
    const evidence = renderEvidence(other);
    if (evidence.source === first.source) return [];
    return markup`<details><summary>Evidence of attempt ${other.number}</summary>${evidence}</details>\n`;
  });
  return markup`<details class="${attempt.verdict}"${isOpen ? ' open' : ''}>
<summary><span class="verdict">${attempt.verdict}</span> in ${label}</summary>
<ul>${reasons.map((reason) => markup`<li>${reason}</li>`)}</ul>
${first}${rest}
</details>
`;
}

function renderEvidence(attempt: say.Trouble['attempt']): Markup {
  // A parser drops the line break that follows <pre>, and would otherwise drop the text's own.
  const rows = say.listEvidence(attempt).map(([name, text]) => markup`<dt>${name}</dt><dd><pre>\n${text}</pre></dd>\n`);
  return markup`<dl>${rows}</dl>`;
}
