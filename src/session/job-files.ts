import fs from 'node:fs';
import { extname } from 'node:path';
import type { CellSetup } from '../cell/cell-setup.js';
import { buildEnvironment } from '../cell/environment.js';
import type { Job } from '../cell/job/job.js';
import { describeJob, listJobVariables } from '../cell/job/write-job.js';
import { deriveRlimits, type SessionJob } from '../languages/language.js';
import { LANGUAGES } from '../languages/languages.js';
import type { Limits } from '../base/limits.js';

/** Puts each job of a session where its runner can read it. */
export class JobFiles {
  /** The short texts that are in place, since most calls repeat the last one's. */
  private readonly known = new Map<string, string>();

  constructor(
    private readonly setup: CellSetup,
    private readonly limits: Limits,
  ) {}

  /** Gives the line that sets the runner going. Disposing of it removes code that no later traceback can show. */
  write(job: Job, { call, reaps }: Pick<SessionJob, 'call' | 'reaps'>): { line: string } & Disposable {
    const { folder, layout } = this.setup;
    const { codeFile, session } = LANGUAGES[job.language];
    const [name, code] = [`call-${call}${extname(codeFile)}`, job.body.code ?? ''];
    const described = describeJob(job, this.setup, name);
    const forRunner: SessionJob = {
      ...described,
      ...deriveRlimits(this.limits),
      env: { ...this.completeVariables(job.env), ...listJobVariables(job, this.setup) },
      call,
      reaps,
      stdinFile: `${layout.job}/stdin`,
      maxMemoryBytes: job.limits.maxMemoryBytes,
    };
    this.replace('input.json', job.inputJson);
    this.replace('stdin', job.stdin);
    if (session.writeStart) this.replace('start.sh', session.writeStart(forRunner));
    fs.writeFileSync(`${folder}/job/${name}`, code);
    return {
      line: session.writeStart ? String(call) : JSON.stringify(forRunner),
      [Symbol.dispose]: () =>
        session.mayDefine?.test(code) !== true && fs.rmSync(`${folder}/job/${name}`, { force: true }),
    };
  }

  /** For a runner that takes no signal. */
  markStopped(call: number): void {
    fs.writeFileSync(`${this.setup.folder}/job/stop`, String(call));
  }

  /** As a new cell would have them: a PATH gets the interpreters' folders, for one. */
  private completeVariables(env: Job['env']): Job['env'] {
    const { spec } = this.setup;
    const names = Object.keys(env);
    const whole =
      names.length > 0 ? buildEnvironment({ ...this.setup, spec: { ...spec, env: { ...spec.env, ...env } } }) : {};
    return Object.fromEntries(names.map((name) => [name, Buffer.from(whole[name] ?? '').toString()]));
  }

  /** A new file, since a background process may still be reading the last. */
  private replace(name: string, data: string | Uint8Array): void {
    const file = `${this.setup.folder}/job/${name}`;
    if (this.known.get(name) === data && fs.existsSync(file)) return;
    this.known.delete(name);
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, data);
    if (typeof data === 'string' && data.length < 4096) this.known.set(name, data);
  }
}
