import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setDefaultTimeout, setWorldConstructor, World } from '@cucumber/cucumber';
import {
  type CallOptions,
  type ContextOptions,
  type Draft,
  type ExecutorOptions,
  type InlineTool,
  InlineToolExecutor,
  type Session,
  SkillContext,
  type ToolResult,
} from 'inline-tool-executor';
import { parse } from 'yaml';
import { describeTree, type Tree } from './trees.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const BACKEND = (process.env.BACKEND ?? 'auto') as NonNullable<ExecutorOptions['isolation']>;

/** One scenario's folder, executor and context, and what its steps have made so far. */
export class Scenario extends World {
  /** Removed afterwards. `$TMPDIR` and `$XDG_STATE_HOME` lie in it. */
  folder = '';
  /** What `{name}` stands for in a step's text. */
  names: Record<string, string> = {};
  executorOptions: ExecutorOptions = {};
  contextOptions: ContextOptions = {};
  context!: SkillContext;
  draft?: Draft;
  session?: Session;
  tool: InlineTool = {};
  call: CallOptions = {};
  /** In the order in which the calls ended. */
  results: ToolResult[] = [];
  /** What the last step that was allowed to throw threw. */
  thrown: unknown;
  /** Whether a later step compares the files with `before`. */
  isNoting = false;
  /** The sandbox, and all of the scenario's files with their times, before its first call. */
  before?: { tree: Tree; files: unknown[] };
  private readonly parts = new Map<unknown, unknown>();
  private cleanups: (() => unknown)[] = [];
  private ownExecutor?: InlineToolExecutor;

  get sandboxDir() {
    return this.names.sandbox;
  }

  /** The result of the call that ended last. */
  get result() {
    return this.results.at(-1) ?? assert.fail('No call has been made.');
  }

  /** Where calls, reads and writes go. */
  get target() {
    return this.draft ?? this.context;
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

  createExecutor(options: ExecutorOptions = {}) {
    const executor = new InlineToolExecutor({ isolation: BACKEND, ...this.executorOptions, ...options });
    this.defer(() => executor.close());
    return executor;
  }

  /** Opens a context on the scenario's sandbox, and makes it the current one. */
  async open(options: ContextOptions = {}) {
    this.contextOptions = options;
    const context = await SkillContext.open({ sandboxDir: this.sandboxDir, ...options });
    this.defer(() => context.close());
    return (this.context = context);
  }

  async execute(tool = this.tool, call = this.call) {
    this.noteStart();
    const result = await this.executor.execute(tool, this.session ?? this.target, call);
    this.results.push(result);
    return result;
  }

  async attempt(action: () => unknown) {
    this.thrown = undefined;
    try {
      await action();
    } catch (error) {
      this.thrown = error;
    }
  }

  /** Lets the error out, unless the step said "I try to". */
  async act(isTrying: boolean, action: () => unknown) {
    await (isTrying ? this.attempt(action) : action());
  }

  /** Sets one of this process's variables until the scenario ends. */
  setVariable(name: string, value: string) {
    const before = process.env[name];
    process.env[name] = value;
    this.defer(() => (before === undefined ? delete process.env[name] : (process.env[name] = before)));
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

  /** Fills in each `{name}`, and writes `{3 × ab}` out as `ababab`. */
  expand(text: string) {
    return text
      .replace(/(?<!\$)\{(\w+)\}/g, (whole, name) => (Object.hasOwn(this.names, name) ? this.names[name] : whole))
      .replace(/\{(\d[\d,]*) × ([^}]+)\}/g, (_, count, piece) => piece.repeat(Number(count.replaceAll(',', ''))));
  }

  /** Data in steps is YAML, so that `{ a: 1 }` needs no quotes. */
  parse<Data = unknown>(text: string): Data {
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
