import { keepStart } from '../../base/clip-text.js';
import type { Language } from './languages.js';

const MAX_CHARACTERS = 1024;
const HEAD_CHARACTERS = 64 * 1024;
/** Lines that speak to an editor, a linter or a lawyer. */
const DIRECTIVE =
  /^(-\*-|coding[:=]|vim?:|shellcheck |eslint|@ts-|prettier-|(ruff|flake8|pylint|mypy|pyright|type|fmt):|noqa|\/ <reference|SPDX-)/;
const LICENCE = /^(copyright|\(c\)|©|licen[sc]ed under|@license|(the )?MIT licen[sc]e)/i;

/** A file's docstring, else its leading comment, else the docstring of its `run` or `main`, else what it tells argparse. */
export function describeSource(source: string, language: Language): string | undefined {
  const head = source.slice(0, HEAD_CHARACTERS).replace(/^#!.*\n/, '');
  const isPython = language === 'python';
  const { comments, rest } = takeComments(
    isPython ? head.replace(/^# \/\/\/ \w+\n(#.*\n)*?# \/\/\/$/m, '') : head,
    language,
  );
  const signature = isPython ? /^(?:async )?def (?:run|main)\([^]{0,1000}?:[ \t]*\n/m.exec(rest) : null;
  const text = [
    isPython ? readDocstring(rest) : undefined,
    ...comments.filter((comment) => !LICENCE.test(comment)),
    signature ? readDocstring(rest.slice(signature.index + signature[0].length)) : undefined,
    isPython ? /ArgumentParser\([^()]{0,300}?description=\(?\s*(["'])(.+?)\1/.exec(rest)?.[2] : undefined,
  ].find(Boolean);
  if (text === undefined || text.length <= MAX_CHARACTERS) return text;
  return `${keepStart(text, MAX_CHARACTERS - 1).trimEnd()}…`;
}

function readDocstring(code: string): string | undefined {
  const match = /^\s*[rRuU]?(?:("""|''')([^]*?)\1|(["'])(.*)\3[ \t]*(?:\n|$))/.exec(code);
  const [first = '', ...rest] = (match?.[2] ?? match?.[4] ?? '').replace(/^\\\n/, '\n').split('\n');
  return [first.trim(), ...dedent(rest)].join('\n').trim() || undefined;
}

/** The comments above the first statement, block by block. Bash's `set -e` and `'use strict'` may come before them. */
function takeComments(head: string, language: Language): { comments: string[]; rest: string } {
  const block =
    language === 'python' || language === 'bash'
      ? /\s*(?:(#.*(?:\n[ \t]*#.*)*)|set -.*)/y
      : /\s*(?:(\/\/.*(?:\n[ \t]*\/\/.*)*|\/\*[^]*?\*\/)|["']use strict["'];?)/y;
  const comments = [];
  let end = 0;
  for (let match = block.exec(head); match; match = block.exec(head)) {
    end = block.lastIndex;
    const lines = (match[1] ?? '')
      .replace(/\*\/$/, '')
      .split('\n')
      .map((line) => line.replace(/^\s*(#+|\/\/|\/?\*+)/, '').replace(/^\s*@(file(overview)?|description) /, ' '))
      .filter((line) => !DIRECTIVE.test(line.trim()) && !/^[-=*#~_]{3,}$/.test(line.trim()));
    comments.push(dedent(lines).join('\n').trim());
  }
  return { comments, rest: head.slice(end) };
}

function dedent(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(margin).trimEnd());
}
