import dns from 'node:dns/promises';
import { isIP } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { hasCode } from '../base/errors.js';
import {
  type Endpoint,
  isDenied,
  isListed,
  LOOPBACK,
  normalizeHost,
  spellEndpoint,
} from '../workspace/grants/hosts.js';
import type { HostList } from '../workspace/grants/network-grant.js';
import { isPublicAddress } from './addresses.js';
import { Blocked, Unreachable } from './failures.js';

/** How the host reaches an endpoint that a tool may. */
export interface Route extends Endpoint {
  /** Those that passed the check. Nothing looks the name up again. */
  addresses: string[];
  /** The host's own proxy, which is given the name in their place. */
  upstream?: URL;
}

/** The one place that decides where a tool's connection may lead. With no list, it may lead anywhere. */
export async function findRoute(endpoint: Endpoint, scheme: 'http' | 'https', list?: HostList): Promise<Route> {
  if (list && isDenied(list.deny, endpoint)) throw new Blocked(endpoint, 'denied');
  if (list && !isListed(list.allow, endpoint)) throw new Blocked(endpoint, 'unlisted');

  const upstream = findUpstream(endpoint, scheme);
  const found = await resolve(endpoint.host, list?.lookup).catch((error: unknown): string[] => {
    // Behind a proxy, a host often cannot look outside names up at all.
    if (upstream || hasCode(error, 'ENOTFOUND', 'ENODATA')) return [];
    throw new Unreachable("the host's lookup of its name failed");
  });
  if (found.length === 0 && !upstream) throw new Unreachable('its name has no address');
  const mayDial = (host: string): boolean =>
    !list ||
    (!isDenied(list.deny, { ...endpoint, host }) &&
      (isPublicAddress(host) || isListed(list.allow, { ...endpoint, host })));
  const addresses = found.filter(mayDial);
  // The host's proxy picks an address for itself, so there all must pass.
  const barred = addresses.length === 0 || upstream ? found.find((host) => !mayDial(host)) : undefined;
  if (barred === undefined) return { ...endpoint, addresses, upstream };
  throw new Blocked(endpoint, isDenied(list?.deny ?? [], { ...endpoint, host: barred }) ? 'denied' : 'private', barred);
}

async function resolve(host: string, lookup = askSystem): Promise<string[]> {
  if (isIP(host)) return [host];
  if (host === 'localhost') return LOOPBACK;
  return (await lookup(host)).flatMap((address) => (isIP(address) && normalizeHost(address)) || []);
}

async function askSystem(host: string): Promise<string[]> {
  return (await dns.lookup(host, { all: true })).map(({ address }) => address);
}

function findUpstream(endpoint: Endpoint, scheme: string): URL | undefined {
  const setting = getProxyForUrl(`${scheme}://${spellEndpoint(endpoint)}`);
  if (!setting) return undefined;
  // The library takes a setting with no scheme for one of the request's, where curl and pip take it for http.
  const spelt = Object.values(process.env).includes(setting) ? setting : setting.replace(/^https:/, 'http:');
  if (!/^https?:/i.test(spelt) || !URL.canParse(spelt))
    throw new Unreachable("the host's own proxy variable is no http: or https: URL");
  const upstream = new URL(spelt);
  // On another machine, loopback would mean that machine.
  return isLoopback(endpoint.host) && !isLoopback(normalizeHost(upstream.hostname) ?? '') ? undefined : upstream;
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
}
