import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setDefaultTimeout, setWorldConstructor, World } from '@cucumber/cucumber';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
import { parse } from 'yaml';
import { describeTree } from './trees.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const BACKEND = (process.env.BACKEND ?? 'auto') as any;

/** One scenario's folder, executor and context, and what its steps have made so far. */
export class Scenario extends World {
  /** Removed afterwards. `$TMPDIR` and `$XDG_STATE_HOME` lie in it. */
  folder = '';
  /** What `{name}` stands for in a step's text. */
  names: Record<string, string> = {};
  executorOptions: any = {};
  contextOptions: any = {};
  context!: SkillContext;
  draft: any;
  tool: any;
  call: any = {};
  result: any;
  results: any[] = [];
  /** What the last step that was allowed to throw threw. */
  thrown: any;
  /** The sandbox, and all of the scenario's files with their times, before its first call. */
  before: any;
  /** Steps that come in pairs keep their own things here too. */
  [name: string]: any;
  private readonly parts = new Map<unknown, unknown>();
  private cleanups: (() => unknown)[] = [];
  private ownExecutor?: InlineToolExecutor;

  get sandboxDir() {
    return this.names.sandbox;
  }

  /** Made on first use, from `executorOptions`. */
  get executor() {
    return (this.ownExecutor ??= this.createExecutor());
  }

  /** What one group of steps keeps for this scenario. It is made on first use. */
  of<Part>(kind: new (scenario: Scenario) => Part): Part {
    if (!this.parts.has(kind)) this.parts.set(kind, new kind(this));
    return this.parts.get(kind) as Part;
  }

  createExecutor(options = {}) {
    const executor = new InlineToolExecutor({ isolation: BACKEND, ...this.executorOptions, ...options });
    this.defer(() => executor.close());
    return executor;
  }

  /** Opens a context on the scenario's sandbox, and makes it the current one. */
  async open(options: any = {}) {
    this.contextOptions = options;
    const context = await SkillContext.open({ sandboxDir: this.sandboxDir, ...options });
    this.defer(() => context.close());
    return (this.context = context);
  }

  async execute(tool = this.tool, call = this.call) {
    this.noteStart();
    this.result = await this.executor.execute(tool, this.draft ?? this.context, call);
    this.results.push(this.result);
    return this.result;
  }

  async attempt(action: () => unknown) {
    try {
      await action();
    } catch (error) {
      this.thrown = error;
    }
  }

  noteStart() {
    if (this.isNoting) this.before ??= { tree: describeTree(this.sandboxDir), files: this.describeFiles() };
  }

  describeFiles() {
    const folders = [this.sandboxDir, `${this.sandboxDir}-old`, this.names.outside];
    return [
      fs.readdirSync(this.folder).filter((name) => name !== 'state'),
      ...folders.map((folder) => describeTree(folder, { withTimes: true })),
    ];
  }

  /** Runs after the scenario, last first. */
  defer(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  async cleanUp() {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
  }

  expand(text: string) {
    return text.replace(/(?<!\$)\{(\w+)\}/g, (whole, name) =>
      Object.hasOwn(this.names, name) ? this.names[name] : whole,
    );
  }

  /** Data in steps is YAML, so that `{ a: 1 }` needs no quotes. */
  parse(text: string) {
    return parse(this.expand(text));
  }

  /** Writes a file, with its folders. A relative path is in the sandbox. */
  write(path: string, content: string | Uint8Array) {
    const file = this.locate(path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  locate(path: string) {
    const expanded = this.expand(path);
    return expanded.startsWith('/') ? expanded : join(this.sandboxDir, expanded);
  }
}

setWorldConstructor(Scenario);
setDefaultTimeout(120_000);
