import { Transform } from 'node:stream';
import type { Secret } from '../workspace/grants/network-grant.js';

/** The longest way to write one byte that `spellLoosely` knows. */
const MAX_CHARS_PER_BYTE = 6;
const MIN_BASE64_CHARS = 8;
const ENTITIES: Partial<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** A way that a value may come back, as a pattern, and what the tool gets in its place. */
interface Echo {
  pattern: string;
  standIn: string;
  start: string;
  maxChars: number;
}

/** Puts values into one request, and takes them out of its response. Text has one character for each byte, as in Node's headers. */
export class SecretSwap {
  private readonly echoes: Echo[];

  /** `due` are those that this host may get. It may have been told the others, so all are taken out. */
  constructor(
    private readonly due: Secret[],
    all: Secret[],
  ) {
    this.echoes = all.flatMap(listEchoes);
  }

  fillHeader(text: string): string {
    const [, scheme, encoded] = /^(basic +)([a-z\d+/]+=*)$/i.exec(text) ?? [];
    if (!scheme || !encoded) return this.fill(text, toBytes);
    const credentials = Buffer.from(encoded, 'base64').toString('latin1');
    const filled = this.fill(credentials, toBytes);
    if (filled === credentials) return text;
    this.echoes.push(echoExactly(btoa(filled), encoded));
    return scheme + btoa(filled);
  }

  /** Only the query: a path often names something that the server then stores or shows. */
  fillTarget(target: string): string {
    return target.replace(/\?.*/s, (query) =>
      this.fill(query, (value) => encodeURIComponent(Buffer.from(value).toString())),
    );
  }

  hide(text: string): string {
    return this.hideBefore(text, text.length).shown;
  }

  /** It holds back only the end of a last line that could be the start of a value, so events stream as they come. */
  hideInStream(): Transform {
    const most = Math.max(...this.echoes.map(({ maxChars }) => maxChars));
    let held = '';
    return new Transform({
      transform: (chunk: Buffer, _, done) => {
        const text = held + chunk.toString('latin1');
        let cut = Math.max(text.lastIndexOf('\n') + 1, text.length - most);
        while (cut < text.length && !this.echoes.some(({ start }) => start.includes(text.charAt(cut)))) cut++;
        const { shown, rest } = this.hideBefore(text, cut);
        held = rest;
        done(null, Buffer.from(shown, 'latin1'));
      },
      flush: (done) => done(null, Buffer.from(this.hide(held), 'latin1')),
    });
  }

  private fill(text: string, spell: (value: string) => string): string {
    return this.due.reduce((filled, { standIn, value }) => filled.replaceAll(standIn, () => spell(value)), text);
  }

  /** Replaces each echo that starts before `cut`. The longest goes first, since one value may be the start of another. */
  private hideBefore(text: string, cut: number): { shown: string; rest: string } {
    const echoes = this.echoes.toSorted((left, right) => right.maxChars - left.maxChars);
    let [shown, at] = ['', 0];
    for (const match of text.matchAll(new RegExp(echoes.map(({ pattern }) => `(${pattern})`).join('|'), 'g'))) {
      if (match.index >= cut) break;
      shown += text.slice(at, match.index) + (echoes.find((_, index) => match[index + 1])?.standIn ?? '');
      at = match.index + match[0].length;
    }
    return { shown: shown + text.slice(at, cut), rest: text.slice(Math.max(at, cut)) };
  }
}

function listEchoes({ value, standIn }: Secret): Echo[] {
  const bytes = toBytes(value);
  const loose = {
    pattern: bytes.replace(/[^A-Za-z\d]/g, spellLoosely),
    standIn,
    start: bytes.charAt(0) + (/^[A-Za-z\d]/.test(bytes) ? '' : '%\\&+'),
    maxChars: MAX_CHARS_PER_BYTE * bytes.length,
  };
  // Inside longer base64, a value starts at one of three places in a group. The groups that it fills are then fixed.
  const inBase64 = [0, 1, 2].flatMap((skipped) => {
    const core = btoa(bytes.slice(skipped, bytes.length - ((bytes.length - skipped) % 3)));
    const others = btoa(standIn.slice(0, standIn.length - (standIn.length % 3)));
    return core.length < MIN_BASE64_CHARS ? [] : echoExactly(core, others);
  });
  return [loose, ...inBase64];
}

function echoExactly(base64: string, standIn: string): Echo {
  const pattern = base64.replace(/[^A-Za-z\d]/g, spellLoosely);
  return {
    pattern,
    standIn,
    start: `${base64.charAt(0)}${/^\w/.test(base64) ? '' : '%\\&'}`,
    maxChars: MAX_CHARS_PER_BYTE * base64.length,
  };
}

/** As it is, or as a URL, JSON or HTML would escape it. */
function spellLoosely(byte: string): string {
  const code = byte.charCodeAt(0);
  const digits = code.toString(16).padStart(2, '0');
  const hex = digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const named = [...(ENTITIES[byte] ? [`&${ENTITIES[byte]};`] : []), ...(byte === ' ' ? ['\\+'] : [])];
  return `(?:${[`%${hex}`, `\\\\u00${hex}`, `&#0?${code};`, `&#x${hex};`, ...named, `\\\\?\\x${digits}`].join('|')})`;
}

function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
