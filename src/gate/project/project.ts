import { basename } from 'node:path/posix';
import { decodeText } from '../../files/decode-text.js';
import type { Entry } from '../../files/entry.js';
import { readBytes } from '../../files/file-bytes.js';
import { resolveInside } from '../../files/resolve-inside.js';
import { createFinder, type Tree, walk } from '../../files/tree.js';
import { folderOf, isUnder, within } from './conventions.js';
import { isIgnored, isProtected } from './left-out.js';

const MAX_TEXT_BYTES = 2 ** 20;
const INSTALLED = ['node_modules', 'site-packages', 'dist-packages', '__pypackages__', '.venv', '.tox', '.nox'];
const VENDORED = /(^|\/)(vendor|_vendor|third_party|bower_components|venv|\.eggs|\.yarn|\.cache|\.next|\.cargo)$/;

/** One pass over a tree. All that the gate knows of a project before it runs anything comes from here. */
export class Project {
  /** Sorted. Without what is ignored, and without the contents of `installed` folders. */
  readonly entries = new Map<string, Entry>();
  /** Installed packages, layers and protected paths. Tests can read them, and nothing looks inside. */
  readonly installed = new Set<string>();
  /** Other people's code, and build output, that is copied with the project but not searched for tests. */
  readonly foreign = new Set<string>();
  /** The project's own files. */
  readonly files: string[] = [];
  readonly find: (path: string) => Entry | undefined;
  /** Each changed source is looked for in every test, so a file is read once. */
  private readonly texts = new Map<string, Promise<string>>();

  private constructor(readonly tree: Tree) {
    this.find = createFinder(tree);
  }

  static async survey(tree: Tree, layerPaths: string[]): Promise<Project> {
    const project = new Project(tree);
    const found: [string, Entry][] = [];
    await walk(tree, '', (path, entry) => {
      if (isIgnored(path) || entry.type === 'special') return false;
      found.push([path, entry]);
      if (isProtected(path) || layerPaths.includes(path) || project.isInstalled(path, entry)) {
        project.installed.add(path);
        return false;
      }
      if (entry.type === 'directory' && project.isForeign(path)) project.foreign.add(path);
      return true;
    });
    for (const [path, entry] of found.sort(([left], [right]) => (left < right ? -1 : 1))) {
      project.entries.set(path, entry);
      if (project.isOwn(path) && project.locate(path)) project.files.push(path);
    }
    return project;
  }

  has(folder: string, name: string): boolean {
    return this.find(within(folder, name)) !== undefined;
  }

  isOwn(path: string): boolean {
    for (let at = path; at !== ''; at = folderOf(at)) if (this.installed.has(at) || this.foreign.has(at)) return false;
    return true;
  }

  /** A manifest's or a test's text, to choose a runner by. Empty if there is none, or it is over 1 MiB. */
  async read(path: string): Promise<string> {
    const file = this.locate(path);
    if (!file || (this.find(file)?.size ?? 0) > MAX_TEXT_BYTES) return '';
    const text =
      this.texts.get(file) ??
      readBytes(this.tree.locate(file)).then(
        (bytes) => decodeText(bytes).text,
        () => '',
      );
    this.texts.set(file, text);
    return text;
  }

  listForeign(folder: string): string[] {
    return [...this.installed, ...this.foreign].filter((path) => path !== folder && isUnder(path, folder));
  }

  /** The regular file that a path leads to without leaving the tree. */
  private locate(path: string): string | undefined {
    const isPlain = this.entries.get(path)?.type === 'file';
    const file = isPlain ? path : resolveInside(this.tree.root, path, this.find);
    return file && (isPlain || this.find(file)?.type === 'file') ? file : undefined;
  }

  private isInstalled(path: string, { type }: Entry): boolean {
    if (type !== 'directory') return false;
    const isCargoOutput = basename(path) === 'target' && this.has(folderOf(path), 'Cargo.toml');
    return (
      INSTALLED.includes(basename(path)) ||
      isCargoOutput ||
      this.has(path, 'pyvenv.cfg') ||
      this.has(path, 'conda-meta')
    );
  }

  /** `dist` and `build` are output only beside a manifest: elsewhere they are names like any other. */
  private isForeign(path: string): boolean {
    const manifests = ['package.json', 'pyproject.toml', 'setup.py'];
    const isOutput = /^(dist|build)$/.test(basename(path)) && manifests.some((name) => this.has(folderOf(path), name));
    return VENDORED.test(path) || (isOutput && !this.has(path, '__init__.py'));
  }
}
