import { type Endpoint, spellEndpoint, spellEntry } from '../workspace/grants/hosts.js';

/** Why the proxy did not serve a request. The tool gets the message as the status line's reason, which clients show. */
export class ProxyFailure extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message.replace(/[^ -~]/g, '?').slice(0, 600));
  }
}

/** A connection that the context does not grant. */
export class Blocked extends ProxyFailure {
  /** What to add to `allow`, if that would help. */
  readonly entry?: string;

  /** `other` is the address that the name led to, or the name that a TLS handshake had. */
  constructor(
    readonly endpoint: Endpoint,
    cause: 'unlisted' | 'denied' | 'private' | 'other-name',
    other?: string,
  ) {
    const reason = {
      unlisted: 'it is not on the allow-list',
      denied: 'it is on the deny-list',
      private: `it leads to ${other ?? ''}, which is not a public address`,
      'other-name': `its TLS handshake named ${other ? JSON.stringify(other) : 'no single host'}`,
    }[cause];
    super(403, `Network access to ${spellEndpoint(endpoint)} denied: ${reason}`);
    if (cause === 'unlisted' || cause === 'private')
      this.entry = spellEntry({ ...endpoint, ...(other && { host: other }) });
  }
}

/** One that it grants, and that failed. */
export class Unreachable extends ProxyFailure {
  constructor(reason: string) {
    super(502, `The server could not be reached: ${reason}`);
  }
}

/** Not in the system's words, which would pass for those of a tool that went round the proxy. */
export function toProxyFailure(error: unknown): ProxyFailure {
  if (error instanceof ProxyFailure) return error;
  const { code = 'unknown error' } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return new Unreachable('nothing listens there');
  if (['ENETUNREACH', 'EHOSTUNREACH', 'ENOTFOUND', 'EAI_AGAIN'].includes(code))
    return new Unreachable('the host has no route to it');
  return new Unreachable(
    /CERT|SIGNATURE|ISSUER/.test(code) ? `the host does not trust its certificate (${code})` : code,
  );
}
