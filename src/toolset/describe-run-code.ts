import { listSome } from '../base/clip-text.js';
import { formatBytes } from '../base/limits.js';
import { isInside } from '../files/paths.js';
import type { HostFunction } from './functions/functions.js';
import { writeStubs } from './functions/stubs.js';
import { findGrants } from './grants.js';
import type { ToolsetSettings } from './options.js';
import type { ShelvedSkill } from './skills/shelf.js';

const LABELS = { python: 'Python', javascript: 'JavaScript', typescript: 'TypeScript', bash: 'Bash' };
const MAX_LISTED = 40;

type Sentences = (string | false | undefined)[];

/** Says only what is true of this set. Some clients cut a description at 2,048 characters, so the stubs come last. */
export function describeRunCode(settings: ToolsetSettings, functions: HostFunction[], shelf: ShelvedSkill[]): string {
  const { terms, call, runCode } = settings;
  const { languages, timeoutMs, maxMemoryBytes } = terms;
  // A session's cell cannot be given more to read, so a call that needs more runs in a cell of its own.
  const isReadable = (path: string): boolean => terms.readPaths.some((each) => isInside(path, each));
  const lasts = terms.isSession && call.readPaths.every(isReadable);
  const leavesSession = ({ root, tools }: ShelvedSkill): boolean =>
    !isReadable(root) || tools.some(({ dependencies }) => dependencies);
  const named = languages.map((name) => LABELS[name]).join(', ');
  const sentences: Sentences = [
    `Runs ${named.replace(/, (?=\w+$)/, ' or ')} in the working directory, and gives back what it prints and the value of a top-level \`return\`. Use relative paths.`,
    lasts
      ? "Variables, imports, each language's current directory, $TMPDIR and background processes last from one call to the next."
      : 'No variable or process lasts from one call to the next, nor does $TMPDIR.',
    terms.isSession &&
      `As in a notebook, you see the last expression and what you pass to \`display()\`${languages.includes('python') ? ', and matplotlib figures as images' : ''}.`,
    ...describeWrites(settings),
    ...describeNetwork(settings),
    ...describePackages(settings, lasts),
    `A call may take ${timeoutMs / 1000} s and ${formatBytes(maxMemoryBytes)} of memory.`,
    shelf.length > 0 &&
      "Pass `skill` to use a skill's files: its folder is then $SKILL_DIR, read-only. Inline code imports from there, and a shell needs that path.",
    lasts &&
      shelf.some(leavesSession) &&
      'With `skill`, a call may run apart from the variables; a notice then says so.',
  ];
  return [sentences.filter(Boolean).join(' '), runCode?.notes?.trim(), writeStubs(functions, languages)]
    .filter(Boolean)
    .join('\n\n');
}

function describeWrites({ terms: { isWritable, writePaths, protectsGit, commit } }: ToolsetSettings): Sentences {
  if (!isWritable || writePaths?.length === 0) return ['The directory is read-only; $TMPDIR is scratch space.'];
  const fates = {
    'on-success': 'Files that it writes are kept if it succeeds, and dropped if it fails.',
    always: 'Files that it writes are kept, also if it fails.',
    never: 'No file that it writes is kept.',
  };
  return [
    fates[commit],
    protectsGit && 'It cannot change .git, so it cannot commit or stash.',
    writePaths && `It may write only to ${list(writePaths.map((each) => JSON.stringify(each)))} and $TMPDIR.`,
  ];
}

function describeNetwork({ executor, context, terms: { hosts, secrets } }: ToolsetSettings): Sentences {
  if (!findGrants(executor, context).network || hosts?.allow.length === 0) return ['It has no network.'];
  const denied = hosts && hosts.deny.length > 0 ? `, but not ${list(hosts.deny)}` : '';
  return [
    hosts ? `It can reach only these hosts: ${list(hosts.allow)}${denied}.` : 'It can use the network.',
    ...secrets.map(
      ({ name, hosts: to }) => `$${name} works as a key in the headers or query of HTTPS requests to ${list(to)}.`,
    ),
  ];
}

function describePackages({ terms: { packages, mayInstall, languages } }: ToolsetSettings, lasts: boolean): Sentences {
  const { python = [], node = [] } = packages;
  const mayAsk = languages.includes('python') && mayInstall !== undefined;
  return [
    python.length > 0 && `Python has ${list(python)}.`,
    node.length > 0 && `Node has ${list(node)}.`,
    mayAsk
      ? `Python code can get ${mayInstall === true ? 'other packages' : list(mayInstall)} by starting with the three lines \`# /// script\`, \`# dependencies = ["NAME"]\` and \`# ///\`${lasts ? ', and then runs apart from the variables' : ''}.`
      : 'Use only packages that are already installed.',
  ];
}

function list(items: string[]): string {
  return listSome(items, String, MAX_LISTED);
}
