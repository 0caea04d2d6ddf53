import { groupBy, type Language, languageOf } from '../project/conventions.js';
import { findUnit } from '../project/discover.js';
import type { Project } from '../project/project.js';

/** What the text of a file, a Go package or a crate says of its tests. */
export interface Declared {
  names: string[];
  /** How often it skips a test, or singles one out. */
  skips: number;
}

const DECLARATION: Record<Language, RegExp> = {
  python: /^[ \t]*(?:async )?def (?<name>test\w*)/gm,
  node: /(?<![.\w$])(?:it|test|specify)(?:\.\w+)*(?:\((?:[^()]|\([^()]*\))*\))?\(\s*(['"`])(?<name>(?:\\.|(?!\1)[^\\\n])*)\1/g,
  go: /\bfunc (?<name>(?:Test|Fuzz|Example)\w*)/g,
  rust: /#\[(?:\w+::)*test\b[^{;]*?\bfn (?<name>\w+)/g,
};
const SKIP = /\b(skip(Test|If|Unless|if|f|Now)?|importorskip|xfail|expectedFailure|todo|only|ignore|xit|xdescribe)\b/gi;
const COMMENT = /^[ \t]*(#(?!\[).*|\/\/.*|\/\*[^]*?\*\/)/gm;

/** A file that fails to load reports no test, so only its text can name them. The keys are as `TestResult.file`. */
export async function readDeclaredTests(project: Project, testFiles: string[]): Promise<Map<string, Declared>> {
  const unitOf = (path: string): string => findUnit(project, path);
  const rust = project.files.filter((path) => path.endsWith('.rs') && testFiles.includes(unitOf(path)));
  const units = new Map<string, Declared>();
  for (const [unit, paths] of groupBy([...testFiles, ...rust], unitOf)) {
    const declared: Declared = { names: [], skips: 0 };
    for (const path of paths) {
      const language = languageOf(path);
      if (!language) continue;
      const text = (await project.read(path)).replace(COMMENT, '');
      for (const { groups } of text.matchAll(DECLARATION[language])) declared.names.push(groups?.name ?? '');
      declared.skips += text.match(SKIP)?.length ?? 0;
    }
    units.set(unit, declared);
  }
  return units;
}
