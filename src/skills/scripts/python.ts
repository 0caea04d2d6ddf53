import type { Traits } from './traits.js';

// A skill's code never runs outside a cell, so it is read here by its lines, with strings and comments taken out.

const STRING_OR_COMMENT =
  /#.*|(\b[rR]?[fF][rR]?)?(?:("""|''')(?:\\[^]|[^\\])*?(?:\2|\\?$(?![^]))|(["'])(?:\\[^]|[^\\\n])*?(?:\3|\\?$))/gm;
const MAIN_GUARD = /^if\b.*\b__name__\b/;
const DEFINITION =
  /^(@|(async +)?def |class |import |from |pass\b|raise\b|\.\.\.|[rRbBuU]*""|[\w.]+ *:[^=]*$|[\w.[\]", *()]+?(:[^=]+)?[-+|]?=(?!=))/;
const BLOCK = /^(if|elif|else|try|except|finally)\b[^:]*:/;
/** What a module does to get ready for being imported. */
const SETUP = /^(sys\.path\.|warnings\.|logging\.|matplotlib\.use|__all__)/;
/** An assignment or a `raise` that is the whole point of a script. */
const WORK = /^raise SystemExit\(\w+\(|= *subprocess\.\w+\(/;
const BINDS_RUN = /^(async +)?def .*[(,] *run *[,:=)]|\b(for|lambda) \(?(\w+, *)*run\b|^run *=|\bas run\b/;

interface Statement {
  indent: number;
  text: string;
}

export function inspectPython(source: string): Traits {
  const statements = listStatements(source);
  const guard = statements.findIndex(({ indent, text }) => indent === 0 && MAIN_GUARD.test(text));
  const guarded = statements[guard]?.text.replace(BLOCK, '').trim() || statements[guard + 1]?.text;
  return {
    // A module may have the guard only to say that it is no program.
    isMain: guard >= 0 && !/^(raise (?!SystemExit)|pass\b)/.test(guarded ?? ''),
    acts: listTopLevel(statements).some(isAction) || definesUncalledRun(source),
    imports: statements.flatMap(({ text }) => listImports(text)),
  };
}

/** Each name with the one before it, so that `scipy.stats` is not taken for a script named `stats`. */
function listImports(text: string): string[] {
  const [, from = '', names = ''] = /^(?:from +(\S+) +)?import\b(.*)/.exec(text) ?? [];
  return (names.replace(/ as \w+/g, '').match(/[\p{ID_Continue}.*]+/gu) ?? []).flatMap((name) => {
    const steps = `${from}.${name}`.split('.').filter(Boolean);
    return steps.map((_, index) => steps.slice(Math.max(0, index - 1), index + 1).join('/'));
  });
}

/** Whether the code defines a top-level `run` and leaves calling it to someone else. */
export function definesUncalledRun(source: string): boolean {
  if (!/def +run\b/.test(source)) return false;
  let [isDefined, isInRun, isVariable] = [false, false, false];
  for (const { indent, text } of listStatements(source)) {
    if (indent === 0) [isInRun, isVariable] = [/^(async +)?def +run *[([]/.test(text), false];
    isDefined ||= isInRun;
    isVariable ||= BINDS_RUN.test(text.slice(0, 500));
    const use = isVariable ? /(?<![\w.]|def )run *\(/ : /(?<![\w.]|def )run\b(?! *=[^=])/;
    if (!isInRun && use.test(text)) return false;
  }
  return isDefined;
}

/** Logical lines. The first sets the margin, since the executor takes an indentation of the whole away too. */
function listStatements(source: string): Statement[] {
  const bare = source.replace(/^[ \t]*(`{3,}|~{3,})\w*[ \t]*$/gm, '').replace(STRING_OR_COMMENT, (whole, isFormat) => {
    if (whole.startsWith('#')) return '';
    const inner = isFormat ? (whole.match(/\{[^{}\n]*\}/g) ?? []).join(' ').replace(/[^\w.= ]/g, ' ') : '';
    return `""${inner}`;
  });
  const statements: Statement[] = [];
  let [depth, isContinued, margin] = [0, false, -1];
  for (const line of bare.split('\n')) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    if (margin < 0) margin = indent;
    const last = statements.at(-1);
    if (last && (depth > 0 || isContinued)) last.text += ` ${line.trim()}`;
    else statements.push({ indent: Math.max(0, indent - margin), text: line.trim() });
    depth = Math.max(0, depth + line.replace(/[^([{]/g, '').length - line.replace(/[^)\]}]/g, '').length);
    isContinued = line.endsWith('\\');
  }
  return statements;
}

/** What runs on import, less what a module does when an import of its own fails. */
function listTopLevel(statements: Statement[]): string[] {
  let skippedBelow = Infinity;
  return statements.flatMap(({ indent, text }) => {
    if (indent > skippedBelow) return [];
    skippedBelow = /^((async +)?def|class|except)\b/.test(text) ? indent : Infinity;
    return [text.slice(0, 200).replace(BLOCK, '').trim()];
  });
}

function isAction(text: string): boolean {
  const isCall = /^[\w.]+ *\(/.test(text) || WORK.test(text);
  return text !== '' && !SETUP.test(text) && (isCall || /^(with|for|while)\b/.test(text) || !DEFINITION.test(text));
}
