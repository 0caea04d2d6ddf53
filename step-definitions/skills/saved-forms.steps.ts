import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Then } from '@cucumber/cucumber';
import fc from 'fast-check';
import { InlineToolError } from 'inline-tool-executor';
import { loadSkill, type Skill } from 'inline-tool-executor/skills';
import { parse } from 'yaml';
import { PROJECT, type Scenario } from '../support/world.js';
import { getSkill, HEAD, tryToLoad } from './skills.steps.js';

const YAML = fs.readFileSync(join(PROJECT, 'features/samples/skills/text-tools.yaml'), 'utf8');
const CLEAN: Record<string, string> = {
  'SKILL.md': `---\n${YAML}---\n\n# Text tools\n\nCount first – then save.\n`,
  'tools.yaml': YAML,
  'tools.json': JSON.stringify(parse(YAML), null, '\t'),
};

Then(
  "the sample skill's {word}, saved as {path} {savedForm}, loads like the clean file",
  async function (this: Scenario, file, name, save) {
    const load = (path: string, content: string | Buffer) => {
      const saved = this.write(`{outside}/${path}`, content);
      return file === 'SKILL.md' ? join(saved, '..') : saved;
    };
    const essence = ({ name, description, instructions, metadata, tools }: Skill) => {
      return { name, description, instructions, metadata, tools: tools.map((tool) => ({ ...tool, root: '' })) };
    };
    const clean = await loadSkill(load(`clean/text-tools/${file}`, CLEAN[file]));
    assert.deepEqual([clean.warnings, clean.tools.length], [[], 2]);
    await tryToLoad(this, load(`saved/text-tools/${name}`, save(CLEAN[file])));
    assert.deepEqual(essence(getSkill(this)), essence(clean));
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
