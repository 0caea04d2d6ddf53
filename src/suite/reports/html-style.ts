import { markup } from './markup.js';

export const STYLE = markup`
:root { color-scheme: light dark; --text: #1f2328; --faint: #59636e; --line: #d1d9e0; --well: #f6f8fa; --page: #fff;
  --pass: #1a7f37; --fail: #cf222e; --unknown: #9a6700; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6edf3; --faint: #9198a1; --line: #3d444d; --well: #151b23; --page: #0d1117;
    --pass: #3fb950; --fail: #f85149; --unknown: #d29922; }
}
body { margin: 0 auto; max-width: 62rem; padding: 1.5rem 1rem 3rem; font: 15px/1.5 system-ui, sans-serif;
  color: var(--text); background: var(--page); }
h1, h3, p, li, dd, tbody th { overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem; }
h3 { margin: 1.25rem 0 .5rem; font-size: 1rem; }
p { margin: .4rem 0; }
a { color: inherit; }
.faint, dt, thead { color: var(--faint); }
.pass { --tone: var(--pass); } .fail { --tone: var(--fail); } .unknown { --tone: var(--unknown); }
.verdict { color: var(--tone); font-weight: 600; }
.caveat { padding: .4rem .75rem; border-left: 4px solid var(--unknown); background: var(--well); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .5rem; border-bottom: 1px solid var(--line); text-align: left; font-weight: 400; }
td, thead th { white-space: nowrap; }
tbody th { min-width: 7rem; }
.number { text-align: right; }
.plot { width: 32%; min-width: 8rem; padding-inline: 1rem; }
.axis { display: flex; justify-content: space-between; }
svg { display: block; width: 100%; height: 18px; overflow: visible; }
line { stroke: var(--line); } rect { fill: var(--tone); opacity: .35; } circle { fill: var(--tone); }
details { margin: .5rem 0; padding: .5rem .75rem; border: 1px solid var(--line); border-left: 4px solid var(--tone); }
summary { cursor: pointer; }
ul { margin: .5rem 0; padding-left: 1.25rem; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .3rem 1rem; margin: .5rem 0; align-items: baseline; }
dd { margin: 0; }
pre, code { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: 0; padding: .2rem .5rem; max-height: 20rem; overflow: auto; white-space: pre-wrap; background: var(--well); }
`;
