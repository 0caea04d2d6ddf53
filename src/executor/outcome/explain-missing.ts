import fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { listSome } from '../../base/clip-text.js';
import type { ToolError } from '../../base/errors.js';
import { advise } from '../../base/hints.js';
import { isInside } from '../../files/paths.js';
import { findRealPath } from '../../files/real-path.js';
import type { Confinement } from './confinement.js';

const NOT_FOUND = /no such file|not found|cannot find module|can't open|cannot open|does not exist/i;
const PYTHON_MODULE = /No module named '?([\w.]{1,100})/;
const NODE_PACKAGE = /Cannot find (?:module|package) '([\w@][^']{0,100})'/;
const LAST_LINES = 20;

/** The cure for a file that lies in the skill's folder and not in the working directory, or for a missing package. */
export function explainMissing(said: string, confinement: Confinement): Pick<ToolError, 'hint' | 'remedy'> | undefined {
  const lines = said.trim().split('\n').slice(-LAST_LINES);
  const inSkill = findInSkill(lines, confinement);
  if (inSkill) {
    const path = JSON.stringify(`$SKILL_DIR/${inSkill}`);
    return {
      hint: `The working directory is the sandbox, and the skill's own files are under $SKILL_DIR: use ${path}.`,
    };
  }
  const [python, node] = [PYTHON_MODULE, NODE_PACKAGE].map((words) => words.exec(lines.join('\n'))?.[1]);
  if (python === undefined && node === undefined) return undefined;
  const [{ root }, [top]] = [confinement, python?.split('.') ?? []];
  if (
    root &&
    top &&
    confinement.permissions.language !== 'python' &&
    [top, `${top}.py`].some((name) => fs.existsSync(join(root, name)))
  )
    return { hint: `${JSON.stringify(top)} is in the skill's folder: start Python with PYTHONPATH="$SKILL_DIR".` };
  const { ungranted } = confinement.packages;
  if (ungranted.length > 0) {
    const remedy = { tool: 'Its packages were not granted. Do without them.', option: 'install.allow' };
    return advise(remedy, `grant ${listSome(ungranted, JSON.stringify)} with install.allow`);
  }
  // A module's name is not its package's, and a guess could name a stranger's.
  const where =
    python && confinement.permissions.language === 'python'
      ? 'in a PEP 723 block (the lines "# /// script", "# dependencies = ["NAME"]", "# ///")'
      : `in the skill's ${python ? 'requirements.txt' : 'package.json'}`;
  return advise(
    {
      tool: `If ${JSON.stringify(python ?? node)} comes from a package, declare that package ${where}.`,
      option: 'dependencies',
    },
    "A tool's dependencies declare it too, and install.allow grants it. The context's dependencies need no grant.",
  );
}

function findInSkill(lines: string[], { root, layout, spec }: Confinement): string | undefined {
  if (root === undefined) return undefined;
  const complaints = lines.filter((line) => NOT_FOUND.test(line)).map((line) => line.slice(0, 1000));
  const words = complaints.flatMap((line) => [
    ...[...line.matchAll(/['"‘]([^'"’]+)['"’]/g)].map(([, quoted = '']) => quoted),
    ...line.split(/[\s:'"]+/).filter((word) => /\w[./]\w/.test(word)),
  ]);
  return words
    .map((word) => relative(layout.workingDir, resolve(layout.workingDir, word)))
    .find((path) => {
      const isOwn = path !== '' && !path.startsWith('..') && fs.existsSync(join(root, path));
      return (
        isOwn &&
        isInside(findRealPath(join(root, path)), findRealPath(root)) &&
        !fs.existsSync(join(spec.sandboxDir, path))
      );
    });
}
