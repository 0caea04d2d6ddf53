import fs from 'node:fs';
import { relative, resolve } from 'node:path';
import { isInside } from '../../files/paths.js';
import { resolveInside } from '../../files/resolve-inside.js';
import { createFinder, type Tree } from '../../files/tree.js';
import { InlineToolError } from '../../index.js';
import type { Language } from './conventions.js';

/** A record names its layers, and has to fit in a verdict. */
const MAX_LAYERS = 16;
const MAX_PATH_CHARACTERS = 1600;

export interface Layer {
  /** Absolute, or relative if it lies in the sandbox, where a draft may have changed it. */
  path: string;
  language: Language;
}

export function findLayers(tree: Tree, given: Layer[]): Layer[] {
  const layers = given.slice(0, MAX_LAYERS).map(({ path, language }) => ({ path: findLayer(tree, path), language }));
  if (given.length > MAX_LAYERS || JSON.stringify(layers.map(({ path }) => path)).length > MAX_PATH_CHARACTERS) {
    const limit = `at most ${MAX_LAYERS} layers, with ${MAX_PATH_CHARACTERS} characters in all their paths`;
    throw new InlineToolError('invalid-option', `Too many layers: a verdict holds ${limit}. Merge some of them.`);
  }
  return layers;
}

export function isInSandbox({ path }: { path: string }): boolean {
  return !path.startsWith('/');
}

/** A link in the sandbox may be a tool's work, so it never chooses what else of the host becomes readable. */
function findLayer(tree: Tree, given: string): string {
  const refuse = (problem: string, code: 'not-found' | 'invalid-option'): InlineToolError =>
    new InlineToolError(code, `The layer "${given}" ${problem}.`, { paths: [given] });
  const absolute = resolve(tree.root, given);
  const real = isInside(absolute, tree.root) || !fs.existsSync(absolute) ? absolute : fs.realpathSync(absolute);
  if (isInside(tree.root, real))
    throw refuse('holds the project itself. Give a folder of dependencies', 'invalid-option');
  const find = createFinder(tree);
  const path = isInside(real, tree.root) ? resolveInside(tree.root, relative(tree.root, real), find) : real;
  if (!path) throw refuse('is a link that leaves the sandbox. Give the path that it leads to', 'invalid-option');
  if (path.includes(':'))
    throw refuse('has a ":" in its path, which no search path can hold. Move it', 'invalid-option');
  const isFolder =
    path === real ? fs.existsSync(path) && fs.statSync(path).isDirectory() : find(path)?.type === 'directory';
  if (!isFolder) throw refuse('is not a folder. Give the folder that the dependencies were installed in', 'not-found');
  return path;
}
