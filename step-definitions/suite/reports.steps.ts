import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { extname } from 'node:path';
import { type DataTable, Then } from '@cucumber/cucumber';
import { show } from '../support/matching.js';
import type { Scenario } from '../support/world.js';

type Element = [tag: string, attributes: Record<string, string>, text: string];

// Python's parsers stand in for a CI server's and a browser's.
const PARSERS: Record<string, string> = {
  '.xml': `
import json, sys, xml.etree.ElementTree as tree
print(json.dumps([[each.tag, each.attrib, each.text or ""] for each in tree.parse(sys.argv[1]).iter()]))`,
  '.html': `
import html.parser, json, sys
found = []
class Parser(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes): found.append([tag, dict(attributes), ""])
    def handle_data(self, text):
        if found: found[-1][2] += text
Parser().feed(open(sys.argv[1], encoding="utf-8").read())
print(json.dumps(found))`,
};

Then('the report {path} has these elements:', function (this: Scenario, path: string, table: DataTable) {
  const elements = readElements(this.locate(path));
  for (const row of table.hashes()) {
    const wanted = Object.entries(this.parse<object>(row.attributes || '{}'));
    const candidates = elements.filter(([tag]) => tag === row.tag);
    const fits = ([, attributes, text]: Element) =>
      text.includes(row.text) && wanted.every(([name, value]) => attributes[name] === String(value));
    assert.ok(candidates.some(fits), `${show(row)} is not among ${show(candidates)}`);
  }
});

Then('the report {path} runs nothing and refers to nothing outside itself', function (this: Scenario, path: string) {
  const elements = readElements(this.locate(path));
  assert.notDeepEqual(elements, []);
  for (const [tag, attributes, text] of elements) {
    assert.doesNotMatch(tag, /^(script|img|link|iframe|object|b)$/);
    for (const [name, value] of Object.entries(attributes))
      assert.doesNotMatch(`${name}=${value}`, /^(on|src|href=[^#])/);
    if (tag === 'style') assert.doesNotMatch(text, /url\(|@import/);
  }
});

function readElements(file: string): Element[] {
  return JSON.parse(execFileSync('python3', ['-c', PARSERS[extname(file)], file], { encoding: 'utf8' }));
}
