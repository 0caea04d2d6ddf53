import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Given, Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import { InlineToolError } from 'inline-tool-executor';
import { loadSkill, type Skill } from 'inline-tool-executor/skills';
import { parse } from 'yaml';
import { PROJECT, type Scenario } from '../support/world.js';
import { HEAD, type Loading, tryToLoad } from './skills.steps.js';

const YAML = fs.readFileSync(join(PROJECT, 'features/samples/skills/text-tools.yaml'), 'utf8');
const CLEAN: Record<string, string> = {
  'SKILL.md': `---\n${YAML}---\n\n# Text tools\n\nCount first – then save.\n`,
  'tools.yaml': YAML,
  'tools.json': JSON.stringify(parse(YAML), null, '\t'),
};

const toUtf32 = (text: string) => Buffer.from(Uint32Array.from(text, (char) => char.codePointAt(0)!).buffer);

const FORMS: Record<string, (text: string) => string | Buffer> = {
  'with a BOM': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'as UTF-16': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'as UTF-16 without a BOM': (text) => Buffer.from(text, 'utf16le'),
  'as UTF-32': (text) => toUtf32(`\uFEFF${text}`),
  'as Windows-1252': (text) => Buffer.from(text.replace('–', '\x96'), 'latin1'),
  'with blank lines on top': (text) => `\n  \n${text}`,
  'with spaces after each ---': (text) => text.replaceAll('---', '---  '),
  'in a Markdown fence': (text) => `\`\`\`yaml\n${text}\n\`\`\`\n`,
  'with yes and no': (text) => text.replace('writes: true', 'writes: yes').replace('writes: false', 'writes: No'),
  'with camelCase keys': (text) => text.replace(/_(tools|schema)/g, (_, word) => word[0].toUpperCase() + word.slice(1)),
  'with a comment': (text) => `// Exported\n${text}`,
  unchanged: (text) => text,
};

const list = (length: number, make: (index: number) => string) => Array.from({ length }, (_, index) => make(index));

const EXCESSES: Record<string, (scenario: Scenario) => string | void> = {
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
  'a no-break space for indentation': () => 'capability:\n\u00a0\u00a0writes: false',
  'a description of 1,100 characters': () => undefined,
};

Given(/^a skill that holds (.*)$/, function (this: Scenario, what) {
  const head = what.includes('description') ? HEAD.replace('Does things', 'x'.repeat(1100)) : HEAD;
  this.write('{skill}/SKILL.md', `${head}${EXCESSES[what](this) ?? ''}\n---\n`);
});

Then(
  /^the sample skill's (\S+), saved as "(.*)" (.*), loads like the clean file$/,
  async function (this: Loading, file, name, form) {
    const load = (path: string, content: string | Buffer) => {
      const saved = this.write(`{outside}/${path}`, content);
      return file === 'SKILL.md' ? join(saved, '..') : saved;
    };
    const essence = ({ name, description, instructions, metadata, tools }: Skill) => {
      return { name, description, instructions, metadata, tools: tools.map((tool) => ({ ...tool, root: '' })) };
    };
    const clean = await loadSkill(load(`clean/text-tools/${file}`, CLEAN[file]));
    assert.deepEqual([clean.warnings, clean.tools.length], [[], 2]);
    await tryToLoad(this, load(`saved/text-tools/${name}`, FORMS[form](CLEAN[file])));
    assert.ifError(this.thrown);
    assert.deepEqual(essence(this.loaded), essence(clean));
  },
);

Then('no one-letter slip in a capability or its key loads without that capability', async function (this: Scenario) {
  const letter = fc.constantFrom('', ...'abcdefghijklmnopqrstuvwxyz');
  const line = fc.constantFrom(
    'writes: false',
    'network: false',
    'capability: { writes: false }',
    'capabilities: { network: false }',
  );
  const slips = fc.tuple(line, fc.nat(), fc.constantFrom(0, 1), letter, fc.boolean());
  await fc.assert(
    fc.asyncProperty(slips, async ([clean, at, dropped, added, isTopLevel]) => {
      const slipped = [...clean].toSpliced(at % clean.length, dropped, added).join('');
      // At the top level, "writer" is taken for the skill's author.
      fc.pre(!(isTopLevel && slipped.startsWith('writer')));
      this.write(
        '{skill}/SKILL.md',
        `${HEAD}inline_tools:\n  - name: a\n    code: pass\n${isTopLevel ? '' : '    '}${slipped}\n---\n`,
      );
      const outcome = await loadSkill(this.names.skill).catch((error) => error);
      if (outcome instanceof InlineToolError) assert.match(outcome.message, /SKILL\.md:\d+: /);
      else
        assert.deepEqual(
          outcome.tools[0].capabilities,
          { [clean.includes('writes') ? 'writes' : 'network']: false },
          slipped,
        );
    }),
    { seed: 5, numRuns: 250 },
  );
});

Then(
  'a sample skill with any piece cut out or put in either loads or is refused with its line',
  async function (this: Scenario) {
    const text = CLEAN['SKILL.md'];
    const piece = fc.string({ unit: fc.constantFrom(...'\n :-[]{}&*!|>"\'#%@`?a1\t'), maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(fc.nat(text.length), fc.nat(20), piece, async (at, length, added) => {
        this.write('{skill}/SKILL.md', text.slice(0, at) + added + text.slice(at + length));
        await loadSkill(this.names.skill).catch((error) => assert.match(error.message, /SKILL\.md:\d+: /));
      }),
      { seed: 5, numRuns: 150 },
    );
  },
);
