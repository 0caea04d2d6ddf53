import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { listSome } from '../base/clip-text.js';
import { withPublicErrors } from '../base/errors.js';
import { formatPath } from '../base/parse-options.js';
import { InlineToolError } from '../index.js';
import { loadSkill, type Skill } from '../skills/index.js';
import { type KeyPath, parseYaml, type YamlFile } from '../skills/parse-yaml.js';
import { readTextFile } from '../skills/read-file.js';
import { messageOf, quote } from './excerpt.js';
import { explainIssue } from './fields.js';
import { readFixture } from './files/folder.js';
import { keepSpelling } from './keep-spelling.js';
import type { Case, Suite } from './suite.js';
import { type SuiteFile, suiteSchema } from './suite-schema.js';

interface Problem {
  path: KeyPath;
  message: string;
}

const DEFAULT_REPEATS = 5;
const DEFAULT_TIMEOUT_MS = 300_000;
const MAX_PROBLEMS_SHOWN = 20;

/** Reads a suite file, YAML or JSON, and its skill. Throws `invalid-file` with a `file:line:` for each problem. */
export function loadSuite(file: string): Promise<Suite> {
  return withPublicErrors(async () => {
    if (typeof file !== 'string' || !file) {
      throw new InlineToolError('invalid-option', 'loadSuite needs the path of a suite file.');
    }
    const { text } = await readTextFile(file);
    const yaml = parseYaml(text, file);
    const parsed = suiteSchema.safeParse(dropExtensions(keepSpelling(yaml.data, text)), { error: explainIssue });
    if (!parsed.success) {
      const problems = parsed.error.issues.flatMap(({ path, message, ...issue }) =>
        issue.code === 'unrecognized_keys'
          ? issue.keys.map((key) => ({ path: [...path, key], message }))
          : { path, message },
      );
      throw refuse(file, yaml, problems);
    }

    const { name, repeats = DEFAULT_REPEATS, timeout = DEFAULT_TIMEOUT_MS } = parsed.data;
    const folder = dirname(fs.realpathSync(file));
    const cases = parsed.data.cases.map((each) => toCase(each, folder, timeout));
    const problems = [...findRepeatedIds(cases, yaml), ...(await findFixtureProblems(cases))];
    const skill = await loadSkill(locate(folder, parsed.data.skill)).catch(
      (error: unknown) => void problems.push({ path: ['skill'], message: messageOf(error) }),
    );
    if (skill) problems.push(...findUnknownTools(cases, skill));
    if (!skill || problems.length > 0) throw refuse(file, yaml, problems);
    return { name: name ?? skill.name, skill, repeats, cases };
  });
}

/** `x-` keys hold anchors, as in Compose files, and `$schema` is an editor's. */
function dropExtensions(data: unknown): unknown {
  if (typeof data !== 'object' || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data ?? {}).filter(([key]) => !/^(x-|\$schema$)/.test(key)));
}

function toCase(given: SuiteFile['cases'][number], folder: string, suiteTimeoutMs: number): Case {
  const { id, tool, input, args, stdin, prompt, expect, timeout = suiteTimeoutMs } = given;
  const fixture = given.fixture && locate(folder, given.fixture);
  return { id, tool, input, args, stdin, prompt, fixture, timeoutMs: timeout, expect };
}

/** A path may have been typed on Windows. */
function locate(folder: string, path: string): string {
  return resolve(folder, fs.existsSync(resolve(folder, path)) ? path : path.replaceAll('\\', '/'));
}

function* findRepeatedIds(cases: Case[], yaml: YamlFile): Generator<Problem> {
  const firsts = new Map<string, number>();
  for (const [index, { id }] of cases.entries()) {
    const first = firsts.get(id);
    if (first === undefined) firsts.set(id, index);
    else {
      const message = `${quote(id)} is also the id on line ${yaml.lineOf(['cases', first, 'id'])}; give each case its own`;
      yield { path: ['cases', index, 'id'], message };
    }
  }
}

async function findFixtureProblems(cases: Case[]): Promise<Problem[]> {
  const seen = new Set<string>();
  const problems: Problem[] = [];
  for (const [index, { fixture }] of cases.entries()) {
    if (!fixture || seen.has(fixture)) continue;
    seen.add(fixture);
    await readFixture(fixture, { hashes: () => false }).catch((error: unknown) =>
      problems.push({ path: ['cases', index, 'fixture'], message: messageOf(error) }),
    );
  }
  return problems;
}

function* findUnknownTools(cases: Case[], skill: Skill): Generator<Problem> {
  const names = skill.tools.flatMap(({ name }) => name ?? []);
  for (const [index, { tool }] of cases.entries()) {
    if (tool === undefined || names.includes(tool)) continue;
    const message = `the skill has no tool ${quote(tool)}; it has ${listSome(names.map(quote)) || 'none'}`;
    yield { path: ['cases', index, 'tool'], message };
  }
}

function refuse(file: string, yaml: YamlFile, problems: Problem[]): InlineToolError {
  const lines = problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ path, message }) => ({ line: yaml.lineOf(path), text: `${formatPath('', path) || 'A suite'}: ${message}` }))
    .sort((left, right) => left.line - right.line)
    .map(({ line, text }) => `${file}:${line}: ${text}`);
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return new InlineToolError('invalid-file', lines.join('\n'), { paths: [file] });
}
