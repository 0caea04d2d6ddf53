import { Transform } from 'node:stream';
import type { Secret } from '../workspace/grants/network-grant.js';
import { type Echo, listEchoes, replaceEchoes, toBytes, toEcho } from './echoes.js';

/** In one request. Each is one more thing to search its answer for. */
const MAX_LOGINS = 4;
const known = new WeakMap<Secret, Echo[]>();

/** Puts values into one request, and takes them out of its response. */
export class SecretSwap {
  private readonly echoes: Echo[];
  private logins = 0;

  /** `due` are those that this host may get. It may have been told the others, so all are taken out. */
  constructor(
    private readonly due: Secret[],
    all: Secret[],
  ) {
    for (const secret of all) if (!known.has(secret)) known.set(secret, listEchoes(secret.value, secret.standIn));
    this.echoes = all.flatMap((secret) => known.get(secret) ?? []);
  }

  fillHeader(text: string): string {
    const [, scheme, encoded] = /^(basic +)([a-z\d+/]+=*)$/i.exec(text) ?? [];
    if (!scheme || !encoded) return this.fill(text, toBytes);
    const credentials = Buffer.from(encoded, 'base64').toString('latin1');
    const filled = this.fill(credentials, toBytes);
    if (filled === credentials || ++this.logins > MAX_LOGINS) return text;
    this.echoes.push(toEcho(btoa(filled), encoded));
    return scheme + btoa(filled);
  }

  /** Only the query: a path often names something that the server then stores or shows. */
  fillTarget(target: string): string {
    const encode = (value: string): string => encodeURIComponent(Buffer.from(value).toString());
    return target.replace(/\?.*/s, (query) => this.fill(query, encode));
  }

  hide(text: string): string {
    return replaceEchoes(text, this.echoes, true).shown;
  }

  /** It holds back only an end that could be the start of a value, so events stream as they come. */
  hideInStream(): Transform {
    let held = '';
    return new Transform({
      transform: (chunk: Buffer, _, done) => {
        const { shown, rest } = replaceEchoes(held + chunk.toString('latin1'), this.echoes, false);
        held = rest;
        done(null, Buffer.from(shown, 'latin1'));
      },
      flush: (done) => done(null, Buffer.from(this.hide(held), 'latin1')),
    });
  }

  private fill(text: string, spell: (value: string) => string): string {
    return this.due.reduce((filled, { standIn, value }) => filled.replaceAll(standIn, () => spell(value)), text);
  }
}
