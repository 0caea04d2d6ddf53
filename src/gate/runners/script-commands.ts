import { join } from 'node:path/posix';

const WORD = /(?:[^\s'"&|;]|'[^']*'|"[^"]*")+|[&|;]+/g;
const MAX_COMMANDS = 200;

export interface ScriptCommand {
  words: string[];
  /** Where `cd` has led by then, from the package's folder. */
  cwd: string;
}

/** The commands of one of a package's scripts, as words, with those of the scripts that it calls in their place. */
export function listCommands(scripts: Record<string, unknown>, name: string): ScriptCommand[] {
  const commands: ScriptCommand[] = [];
  let budget = MAX_COMMANDS;
  const follow = (chain: string[], variables: string[], args: string[]): void => {
    const script = scripts[chain.at(-1) ?? ''];
    const own = typeof script === 'string' ? splitScript(script) : [];
    if (own.at(-1)?.[0] !== ')') own.at(-1)?.push(...args);
    let [cwd, previous] = ['.', '.'];
    const outer: string[] = [];
    for (const words of own) {
      if (budget-- <= 0) return;
      if (words[0] === '(') outer.push(cwd);
      if (words[0] === ')') cwd = outer.pop() ?? cwd;
      if (words[0] === '(' || words[0] === ')') continue;
      if (words[0] === 'cd') {
        const [, place = '~'] = words;
        // Only a shell knows where such a place is. Mostly it is the package itself, as with $INIT_CWD.
        if (/[$`~]/.test(place)) continue;
        [cwd, previous] = [place === '-' ? previous : place.startsWith('/') ? place : join(cwd, place), cwd];
        continue;
      }
      const called = listCalled(words, Object.keys(scripts)).filter((each) => !chain.includes(each));
      if (called.length === 0) commands.push({ words: [...variables, ...words], cwd });
      const end = words.includes('--') ? words.indexOf('--') : words.length;
      const set = words.slice(0, end).filter((word) => /^\w+=/.test(word));
      for (const each of called) follow([...chain, each], [...variables, ...set], words.slice(end + 1));
    }
  };
  follow([name], [], []);
  return commands;
}

function splitScript(script: string): string[][] {
  const commands: string[][] = [[]];
  let isTarget = false;
  for (const word of listWords(script)) {
    if (word === '(' || word === ')') commands.push([word], []);
    else if (/^\d?[<>]/.test(word)) isTarget = /[<>]$/.test(word);
    else if (/^[&|;]/.test(word)) commands.push([]);
    else if (isTarget) isTarget = false;
    else commands.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return commands.filter((words) => words.length > 0);
}

/** A subshell's parentheses are words of their own. Those of `$(…)` or of a glob are not. */
function listWords(script: string): string[] {
  let inner = 0;
  return (script.match(WORD) ?? []).flatMap((word) => {
    const opening = /^\(*/.exec(word)?.[0] ?? '';
    const rest = word.slice(opening.length);
    const bare = rest.replace(/'[^']*'|"[^"]*"/g, '');
    inner += bare.split('(').length - bare.split(')').length;
    const closing = ')'.repeat(Math.max(0, -inner));
    inner = Math.max(0, inner);
    return [...opening, rest.slice(0, rest.length - closing.length), ...closing].filter(Boolean);
  });
}

/** A package manager runs the one script that it is given. `run-s` and its kin run several, with `*` for any ending. */
function listCalled(words: string[], names: string[]): string[] {
  const at = words.findIndex((word) => /^(npm|pnpm|yarn|bun|--run|run-[sp]|npm-run-all2?)$/.test(word));
  const given = at < 0 ? [] : words.slice(at + 1).filter((word) => !/^(-|run(-script)?$)/.test(word));
  if (!words[at]?.includes('run-')) return given.slice(0, 1).filter((name) => names.includes(name));
  return given.flatMap((word) =>
    names.filter((name) => (word.endsWith('*') ? name.startsWith(word.replace(/\*+$/, '')) : name === word)),
  );
}
