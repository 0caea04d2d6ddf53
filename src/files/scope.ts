import { InlineToolError } from '../base/errors.js';
import { compileGlobs, spellGlob } from './matcher.js';

/** The host later runs or trusts what these hold. */
const PROTECTED = ['.git'];
/** These too, but in an installed package: nobody opens one as a project, and many are published with them. */
const PROTECTED_IN_PROJECTS = ['.husky', '.envrc', '.vscode', '.mcp.json', '.claude', '.assay', '.aiwg'];
const INSIDE_PACKAGES = /(?<=(?:^|\/)(?:node_modules|site-packages|dist-packages))\/.*/s;
const IGNORED = ['__pycache__', '.pytest_cache', '**/node_modules/.cache'];
/** What `git status` refreshes. Where tools may write `.git`, the index is one of their changes. */
const GIT_INDEX = ['**/.git/index', '**/.git/index.lock', '**/.git/modules/**/index', '**/.git/worktrees/*/index'];

/** Which paths of a sandbox a tool may change. A glob that matches a folder covers all that the folder holds. */
export interface Scope {
  /** The globs that `isWritable` goes by, for a hint to name. */
  writePaths?: string[];
  isWritable(path: string): boolean;
  isProtected(path: string): boolean;
  isIgnored(path: string): boolean;
}

/** A glob may start with one of `roots`, the sandbox's absolute names. */
export function createScope(
  options: { writePaths?: string[]; protectPaths?: string[]; ignorePaths?: string[] },
  roots: string[] = [],
): Scope {
  const read = (globs: string[] = []): string[] => globs.map((glob) => tidy(dropRoot(glob, roots)));
  const [protectPaths, ignorePaths] = [read(options.protectPaths), read(options.ignorePaths)];
  const writePaths = options.writePaths && read(options.writePaths);
  const ignored = protectPaths.includes('!.git') ? IGNORED : [...IGNORED, ...GIT_INDEX];
  return {
    writePaths,
    isWritable: writePaths ? compile([], writePaths, { anyDepth: false, nocase: false }) : () => true,
    isProtected: compile(PROTECTED, protectPaths, { anyDepth: true, nocase: true, inProjects: PROTECTED_IN_PROJECTS }),
    isIgnored: compile(ignored, ignorePaths, { anyDepth: true, nocase: false }),
  };
}

function compile(
  defaults: string[],
  entries: string[],
  { anyDepth, nocase, inProjects = [] }: { anyDepth: boolean; nocase: boolean; inProjects?: string[] },
): (path: string) => boolean {
  const spell = (glob: string): string => spellGlob(glob, anyDepth);
  const listed = [...defaults, ...entries.filter((glob) => !glob.startsWith('!'))].map(spell);
  const narrow = inProjects.map(spell);
  const negated = entries.filter((glob) => glob.startsWith('!')).map((glob) => spell(glob.slice(1)));
  const lifts = (negation: string, glob: string): boolean => glob === negation || glob === `**/${negation}`;

  const cover = (globs: string[]): ((path: string) => boolean) => compileGlobs(globs, nocase);
  const isInForce = (glob: string): boolean => !negated.some((negation) => lifts(negation, glob));
  const isListed = cover(listed.filter(isInForce));
  const isListedInProjects = cover(narrow.filter(isInForce));
  const isExcepted = cover(negated.filter((negation) => ![...listed, ...narrow].some((glob) => lifts(negation, glob))));
  return (path) =>
    (isListed(path) || (narrow.length > 0 && isListedInProjects(path.replace(INSIDE_PACKAGES, '')))) &&
    !isExcepted(path);
}

function dropRoot(glob: string, roots: string[]): string {
  const sign = glob.startsWith('!') ? '!' : '';
  const root = roots.find((each) => `${glob}/`.startsWith(`${sign}${each}/`));
  return root === undefined ? glob : `${sign}.${glob.slice(sign.length + root.length)}`;
}

function tidy(glob: string): string {
  if (glob.split('/').includes('..')) {
    throw new InlineToolError('invalid-option', `The glob "${glob}" leaves the sandbox; globs are relative to it.`);
  }
  return glob === '.' ? './' : glob.replace(/(?<=[^./]|[^/]\.)\/+$/, '');
}
