import { extname } from 'node:path';
import type { InlineTool } from '../../index.js';

export type Language = NonNullable<InlineTool['language']>;

const NAMES: [RegExp, Language][] = [
  [/^(py|python[\d.]*|uv)$/, 'python'],
  [/^([mc]?js|javascript|node(js)?)$/, 'javascript'],
  [/^([mc]?ts|typescript|tsx|ts-node|bun|deno)$/, 'typescript'],
  [/^(sh|bash|dash|shell)$/, 'bash'],
];

/** Takes a language's name, its extension or its interpreter's name. */
export function findLanguageName(word: string): Language | undefined {
  return NAMES.find(([pattern]) => pattern.test(word.trim().toLowerCase()))?.[1];
}

export function findLanguageOfName(file: string): Language | undefined {
  const extension = extname(file).slice(1);
  return /^(py|[mc]?[jt]s|sh|bash)$/i.test(extension) ? findLanguageName(extension) : undefined;
}

export function findLanguageOfShebang(text: string): Language | undefined {
  const words = /^#!(.{0,200})/.exec(text)?.[1]?.split(/[\s/]+/) ?? [];
  return words.map(findLanguageName).find(Boolean);
}
