import fs from 'node:fs';
import { Given } from '@cucumber/cucumber';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';
import { HEAD } from './skills.steps.js';

const list = (length: number, make: (index: number) => string) => Array.from({ length }, (_, index) => make(index));
const writeList = (scenario: Scenario, path: string, lines: string[]) =>
  void scenario.write(`{skill}/${path}`, lines.join('\n'));

/** Each gives further fields for SKILL.md, or writes a file beside it. */
defineChoice<(scenario: Scenario) => string | void>('skillExcess', {
  'a file of 2 MiB': () => `# ${'x'.repeat(2 ** 21)}`,
  'aliases that multiply': () =>
    ['a0: &a0 [x]', ...list(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join('\n'),
  'merge keys that multiply': () =>
    ['a0: &a0 { x: 1 }', ...list(30, (n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }`)].join('\n'),
  '1,001 aliases': () => `a: &a 1\nb: [${list(1001, () => '*a')}]`,
  'an alias inside its anchor': () => 'a: &a [*a]',
  '100,000 open brackets': () => `a: ${'['.repeat(100_000)}`,
  '60,000 list items': () => `a: [${list(60_000, () => '1')}]`,
  '17 levels of folders': (scenario) => void scenario.write(`{skill}/${'a/'.repeat(16)}file`, ''),
  'an asset of 300 MiB': (scenario) => fs.truncateSync(scenario.write('{skill}/asset.bin', ''), 300 * 2 ** 20),
  'a script of 5 MiB': (scenario) => void scenario.write('{skill}/scripts/big.py', 'print(1)\n'.repeat(600_000)),
  '501 requirements': (scenario) =>
    writeList(
      scenario,
      'requirements.txt',
      list(501, (n) => `p${n}`),
    ),
  'a chain of 101 lists': (scenario) => {
    for (let n = 0; n < 101; n++) writeList(scenario, `${n || 'requirements'}.txt`, [`p${n}`, `-r ${n + 1}.txt`]);
  },
  'a list of 2 MiB beside one of 1': (scenario) => {
    writeList(scenario, 'requirements.txt', ['rich']);
    writeList(scenario, 'scripts/requirements.txt', ['#'.repeat(2 ** 21)]);
  },
  'one requirement among 99 options': (scenario) =>
    writeList(scenario, 'requirements.txt', [...list(99, () => '--pre'), 'rich']),
});

Given('a skill that holds {skillExcess}', function (this: Scenario, make) {
  this.write('{skill}/SKILL.md', `${HEAD}${make(this) ?? ''}\n---\n`);
});
