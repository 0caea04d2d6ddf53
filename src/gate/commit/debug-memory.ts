import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { decodeText } from '../../files/decode-text.js';
import type { SkillContext } from '../../index.js';
import { describeIssues } from '../describe-issues.js';
import { Store } from '../store.js';
import type { Attempt, Feedback, Lesson } from './attempt.js';
import { findPatterns, listLessons, sumUp } from './learnings.js';
import { type Session, sessionSchema, toExecutions } from './session.js';

const MAX_SESSIONS = 500;
const MAX_SESSION_BYTES = 16 * 2 ** 20;
const MAX_LESSONS = 20;

/** One call's session in the debug memory. Trouble with the memory is reported, and never decides a commit. */
export class DebugMemory {
  /** Set once the session has been saved. */
  file?: string;
  private readonly id = randomUUID();
  private readonly store: Store;
  private sessions: Session[] = [];

  constructor(
    context: SkillContext,
    memoryDir: string,
    private readonly warnings: Set<string>,
  ) {
    this.store = new Store(context, join(memoryDir, 'sessions'));
  }

  async load(): Promise<void> {
    const files = this.store.list().filter(({ name }) => /^[^.].*\.json$/.test(name));
    const newest = files.sort((left, right) => right.entry.mtimeMs - left.entry.mtimeMs).slice(0, MAX_SESSIONS);
    for (const { name, entry } of newest) {
      try {
        if (entry.type !== 'file') throw new Error('it is not a regular file');
        if (entry.size > MAX_SESSION_BYTES) throw new Error('it is over 16 MiB');
        const parsed = sessionSchema.safeParse(JSON.parse(decodeText(await this.store.read(name)).text));
        if (!parsed.success) throw new Error(describeIssues('session', parsed.error));
        this.sessions.push(parsed.data);
      } catch (error) {
        const file = join(this.store.path, name);
        this.warnings.add(
          `Skipped the damaged debug memory file "${file}" (${(error as Error).message}). Mend or delete it.`,
        );
      }
    }
  }

  recall(files: string[], attempts: Attempt[]): Pick<Feedback, 'lessons' | 'patterns'> {
    const earlier = this.listEarlier(files);
    const patterns = findPatterns([...listLessons(toExecutions(attempts)), ...earlier]);
    return { lessons: earlier.slice(0, MAX_LESSONS), patterns: patterns.filter(({ frequency }) => frequency > 1) };
  }

  async save(
    status: 'in_progress' | 'passed' | 'failed' | 'escalated',
    files: string[],
    attempts: Attempt[],
  ): Promise<void> {
    const executions = toExecutions(attempts);
    const resolution = status === 'passed' ? 'resolved' : status === 'escalated' ? status : 'pending';
    const name = `${this.id}.json`;
    try {
      await this.store.write(name, {
        version: 1,
        session_id: this.id,
        file_path: files[0],
        files,
        created_at: attempts[0]?.startedAt,
        updated_at: new Date().toISOString(),
        status,
        executions,
        learnings: sumUp(listLessons(executions), this.listEarlier(files), resolution),
      });
      this.file = join(this.store.path, name);
    } catch (error) {
      this.warnings.add(`The debug memory could not be saved in "${this.store.path}": ${(error as Error).message}`);
    }
  }

  private listEarlier(files: string[]): Lesson[] {
    return this.sessions
      .filter((session) => [session.file_path, ...session.files].some((file) => files.includes(file)))
      .flatMap(({ executions }) => listLessons(executions))
      .sort((left, right) => Date.parse(right.at) - Date.parse(left.at) || 0);
  }
}
