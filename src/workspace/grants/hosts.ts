import { isIP } from 'node:net';

/** Where a tool wants to connect. `host` is as `normalizeHost` gives it. */
export interface Endpoint {
  host: string;
  port: number;
}

/** One entry of a list of hosts. `host` may start with `*.`. */
export interface HostEntry {
  host: string;
  port?: number;
}

export const LOOPBACK = ['127.0.0.1', '::1'];
const WEB_PORTS = [80, 443];
const MAX_NAME_CHARS = 253;

/**
 * The one spelling of a name or an address, by which it is both judged and dialled: no capitals and no last dot, and an
 * IPv4 address in four decimals however it was disguised. Undefined if it is neither.
 */
export function normalizeHost(text: string): string | undefined {
  const spelt = isIP(text) === 6 ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]+)$/iu.test(spelt) || !URL.canParse(`http://${spelt}`)) return undefined;
  const { hostname } = new URL(`http://${spelt}`);
  const mapped = /^\[::ffff:([\da-f]+):([\da-f]+)\]$/.exec(hostname);
  if (mapped) return normalizeHost(`0x${mapped[1] ?? ''}${mapped[2]?.padStart(4, '0') ?? ''}`);
  if (hostname.startsWith('[')) return hostname.slice(1, -1);
  const name = hostname.replace(/\.$/, '');
  return name.length <= MAX_NAME_CHARS && /^[\w-]+(\.[\w-]+)*$/.test(name) ? name : undefined;
}

/** Reads `host` or `host:port`, with an IPv6 address in brackets if it has a port. */
export function parseHost(text: string): HostEntry | undefined {
  const [, name = text, digits] = (isIP(text) ? null : /^(.*):(\d{1,5})$/.exec(text)) ?? [];
  const host = digits && isIP(name) === 6 ? undefined : normalizeHost(name);
  if (host === undefined || digits === undefined) return host === undefined ? undefined : { host };
  return Number(digits) >= 1 && Number(digits) <= 65_535 ? { host, port: Number(digits) } : undefined;
}

/** The same, and `*.name` too. */
export function parseEntry(text: string): HostEntry | undefined {
  if (!text.startsWith('*.')) return parseHost(text);
  const entry = parseHost(text.slice(2));
  return entry && !isIP(entry.host) ? { ...entry, host: `*.${entry.host}` } : undefined;
}

/** An entry without a port lists 80 and 443. */
export function isListed(entries: HostEntry[], { host, port }: Endpoint): boolean {
  return entries.some((entry) => coversHost(entry, host) && listPorts(entry).includes(port));
}

/** An entry without a port denies every port, so that no entry of `allow` can bring the host back. */
export function isDenied(entries: HostEntry[], { host, port }: Endpoint): boolean {
  return entries.some((entry) => coversHost(entry, host) && (entry.port ?? port) === port);
}

export function listPorts({ port }: HostEntry): number[] {
  return port === undefined ? WEB_PORTS : [port];
}

/** `host:port`, as in a URL. */
export function spellEndpoint({ host, port }: Endpoint): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

/** The entry that would list it. */
export function spellEntry(endpoint: Endpoint): string {
  return WEB_PORTS.includes(endpoint.port) ? endpoint.host : spellEndpoint(endpoint);
}

function coversHost({ host: listed }: HostEntry, host: string): boolean {
  if (listed.startsWith('*.')) return host.endsWith(listed.slice(1));
  return listed === host || (listed === 'localhost' && LOOPBACK.includes(host));
}
