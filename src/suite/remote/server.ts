import type * as BullMq from 'bullmq';
import type { Redis } from 'ioredis';
import { hasCode } from '../../base/errors.js';
import { InlineToolError } from '../../index.js';
import { messageOf } from '../excerpt.js';
import { waitAtMost } from '../time-limit.js';
import { type Keys, nameKeys } from './protocol.js';

export interface Server {
  bullmq: typeof BullMq;
  /** Reconnects by itself, and holds commands back meanwhile: whoever must not hang sets a time limit. */
  redis: Redis;
  keys: Keys;
  /** The URL without its password. */
  address: string;
}

const CONNECT_MS = 10_000;
const RECONNECT_MS = 500;

/** Tries once. A server that is not there at the start is more likely a wrong URL than an outage. */
export async function connect(url: string, mayMove = true): Promise<Server> {
  const address = describeAddress(url);
  const [bullmq, ioredis] = await loadPeers();
  let isUp = false;
  let failure: unknown;
  let keys = nameKeys(false);
  const redis = new ioredis.Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: () => (isUp ? RECONNECT_MS : null),
  });
  redis.on('error', (error) => (failure ??= error));
  const greeting = redis.connect().then(
    async () => void (keys = await chooseKeys(redis)),
    (error: unknown) => void (failure ??= error),
  );
  if (!(await waitAtMost(greeting, CONNECT_MS))) failure ??= `no answer in ${CONNECT_MS / 1000} s`;
  else await greeting.catch((error: unknown) => (failure ??= error));
  isUp = failure === undefined;
  if (isUp) return { bullmq, redis, keys, address };

  redis.disconnect();
  const cause = messageOf(failure) || 'the connection was refused';
  const [, host, port = ''] = /^MOVED \d+ (\S*):(\d+)$/.exec(cause) ?? [];
  if (host !== undefined && mayMove) {
    // All keys lie on one node of a cluster, and this is not it. No host means the same one.
    const hostname = host.includes(':') ? `[${host}]` : host || new URL(url).hostname;
    return connect(Object.assign(new URL(url), { hostname, port }).href, false);
  }
  const cure = /NOAUTH|WRONGPASS/.test(cause) ? 'Put the right password in the URL' : 'Start it, or check the URL';
  throw new InlineToolError('unavailable', `Cannot use the Redis server at ${address} (${cause}). ${cure}.`);
}

/** Asks by trying, since some servers keep keys in slots without calling themselves a cluster. */
async function chooseKeys(redis: Redis): Promise<Keys> {
  const tryOut = async (keys: Keys): Promise<Keys> => {
    await redis.eval('return 0', 2, keys.heartbeat, keys.lease('probe'));
    return keys;
  };
  return tryOut(nameKeys(false)).catch((error: unknown) => {
    if (!messageOf(error).includes('CROSSSLOT')) throw error;
    return tryOut(nameKeys(true));
  });
}

function describeAddress(url: string): string {
  const { protocol = '', host = '', pathname = '' } = URL.canParse(url) ? new URL(url) : {};
  if (['redis:', 'rediss:'].includes(protocol) && host && /^\/?\d*$/.test(pathname)) {
    return `${protocol}//${host}${pathname}`;
  }
  // What was given is not repeated, as it may hold a password.
  throw new InlineToolError(
    'invalid-option',
    'The Redis URL must look like redis://[:PASSWORD@]HOST[:PORT][/DATABASE].',
  );
}

async function loadPeers() {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (error) {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND', 'MODULE_NOT_FOUND')) throw error;
    const message = 'Running suites through Redis needs two more packages. Run: npm install bullmq ioredis';
    throw new InlineToolError('unavailable', message, { cause: error });
  }
}
