import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ModelMessage } from 'ai';
import { clip } from '../../toolset/report.js';
import type { TurnSettings } from '../options.js';
import { isFailure, type Verdict } from '../outcome.js';
import type { TurnState } from '../turn-state.js';
import { ArtifactStore } from './artifact-store.js';

/** The most JSON that the model is sent for one call. */
export const MAX_CONTENT_CHARS = 12_000;
/** The part of that which a reflection may take. */
export const MAX_REFLECTION_CHARS = 1000;
const SUMMARY_CHARS = 2000;
const FIELD_CHARS = 1500;
/** These say how a call ended, and so are never put away. */
const HEADLINES = new Set(['error', 'code', 'denied', 'timed_out', 'truncated', 'hint', 'note']);

/** One turn's use of the artifact store: its own conversation's part of it, or a temporary one. */
export class Shelf {
  /** What the model calls the tool that reads artifacts. Absent if that is blocked. */
  readerName?: string;
  /** Whether the model has been told of an artifact. */
  isInUse: boolean;
  private store?: ArtifactStore;
  private temporaryDir?: string;

  constructor(
    private readonly settings: TurnSettings,
    private readonly state: TurnState,
  ) {
    this.store = settings.artifacts;
    this.isInUse = this.store !== undefined && settings.history.some(mentionsArtifact);
  }

  /** Swaps output that is too long for a summary and a reference. */
  async fit(verdict: Verdict): Promise<Verdict> {
    const room = MAX_CONTENT_CHARS - (isFailure(verdict) ? MAX_REFLECTION_CHARS + 20 : 0);
    if (fits(verdict.content, room)) return verdict;
    const fields = Object.entries(verdict.content);
    const text = render(fields);
    const kept: Verdict['content'] = {};
    for (const [name, value] of fields) {
      if (HEADLINES.has(name)) kept[name] = typeof value === 'string' ? clip(value, FIELD_CHARS) : value;
    }
    const content = { ...kept, summary: clip(text, SUMMARY_CHARS), total_chars: text.length };
    const id = await this.save(text).catch((error: unknown) => this.state.report('artifacts', error));
    if (!id) return { ...verdict, content: { ...content, truncated: true } };
    this.isInUse = true;
    const extent = kept.truncated
      ? 'The tool printed more than its limit, so only its start and end are stored.'
      : 'The whole output is stored.';
    const more = this.readerName && `${extent} Read it in pages with ${this.readerName}.`;
    const hint = [kept.hint, more].filter(Boolean).join(' ');
    const kind = verdict.kind === 'result' ? 'artifact' : verdict.kind;
    return { ...verdict, kind, content: { artifact_id: id, ...content, ...(hint && { hint }) } };
  }

  async read(id: string): Promise<string | undefined> {
    const found = await this.store?.read(id);
    return found?.conversationId === this.settings.conversationId ? found?.text : undefined;
  }

  close(): void {
    if (this.temporaryDir) fs.rmSync(this.temporaryDir, { recursive: true, force: true });
  }

  private async save(text: string): Promise<string> {
    if (!this.store) {
      this.temporaryDir ??= fs.mkdtempSync(join(tmpdir(), 'inline-tool-artifacts-'));
      this.store = await ArtifactStore.open({ dir: this.temporaryDir });
    }
    return this.store.save(text, { conversationId: this.settings.conversationId });
  }
}

function fits(content: Verdict['content'], room: number): boolean {
  const isLong = (value: unknown): boolean => typeof value === 'string' && value.length > room;
  return !Object.values(content).some(isLong) && JSON.stringify(content).length <= room;
}

/** Text stays text: as JSON inside a page's JSON, its every line end and quote would be escaped twice. */
function render(fields: [string, unknown][]): string {
  const sections = fields.map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return fields.length === 1 ? text : `[${name}]\n${text}`;
  });
  return sections.join('\n\n');
}

function mentionsArtifact({ role, content }: ModelMessage): boolean {
  return role === 'tool' && JSON.stringify(content).includes('artifact_id');
}
