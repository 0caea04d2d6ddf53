import { relative, resolve } from 'node:path';
import { InlineToolError } from '../../index.js';
import { findTaker } from '../runners/node-places.js';
import { folderOf, foldersAbove, isTestFile, isUnder, languageOf, within } from './conventions.js';
import type { Project } from './project.js';

/** The project's test files, or those that the host chose. */
export async function discover(project: Project, chosen?: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const path of project.files) {
    const isEmptyPackage = path.endsWith('/__init__.py') && project.find(path)?.size === 0;
    if ((isTestFile(path) && !isEmptyPackage) || (await findTaker(project, path))) found.push(path);
  }
  return chosen ? [...new Set(chosen.flatMap((given) => select(project, found, given)))].sort() : found;
}

export function findManifest(project: Project, path: string, ...names: string[]): string | undefined {
  return foldersAbove(path)
    .flatMap((folder) => names.map((name) => within(folder, name)))
    .find((manifest) => project.find(manifest));
}

/** A test file as `TestResult.file` has it: for Go its package, and for Rust its crate. */
export function findUnit(project: Project, path: string): string {
  if (path.endsWith('.rs')) return findManifest(project, path, 'Cargo.toml') ?? '';
  return path.endsWith('.go') ? folderOf(path) : path;
}

function select(project: Project, found: string[], given: string): string[] {
  const { root } = project.tree;
  const path = relative(root, resolve(root, given));
  const refuse = (code: 'not-found' | 'invalid-option', problem: string): InlineToolError =>
    new InlineToolError(code, `Cannot test "${given}": ${problem}.`, { paths: [given] });
  if (path === '..' || path.startsWith('../')) throw refuse('invalid-option', 'it lies outside the sandbox');
  const entry = project.find(path);
  if (path === '' || entry?.type === 'directory') return found.filter((file) => isUnder(file, path));
  if (!entry) throw refuse('not-found', 'it does not exist. Give a path relative to the sandbox');
  const language = languageOf(path);
  if (!language) throw refuse('invalid-option', 'it is no Python, JavaScript, TypeScript, Go or Rust file');
  const file = language === 'rust' ? findManifest(project, path, 'Cargo.toml') : path;
  if (!file) throw refuse('not-found', 'no Cargo.toml lies above it');
  return [file];
}
