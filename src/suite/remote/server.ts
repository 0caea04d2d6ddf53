import type * as BullMq from 'bullmq';
import type { Redis } from 'ioredis';
import { InlineToolError } from '../../index.js';
import { hasCode } from '../../workspace/scanner.js';
import { messageOf } from '../excerpt.js';
import { settleWithin } from '../time-limit.js';

export interface Server {
  bullmq: typeof BullMq;
  /** Reconnects by itself, and holds commands back meanwhile: whoever must not hang sets a time limit. */
  redis: Redis;
  /** The URL without its password. */
  address: string;
}

const CONNECT_MS = 10_000;
const RECONNECT_MS = 500;

/** Tries once. A server that is not there at the start is more likely a wrong URL than an outage. */
export async function connect(url: string): Promise<Server> {
  const address = describeAddress(url);
  const [bullmq, ioredis] = await loadPeers();
  let isUp = false;
  let failure: unknown;
  const redis = new ioredis.Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: () => (isUp ? RECONNECT_MS : null),
  });
  redis.on('error', (error) => (failure ??= error));
  const greeting = redis.connect().then(
    () => redis.ping().then(() => undefined),
    (error: unknown) => void (failure ??= error),
  );
  if (!(await settleWithin(greeting, CONNECT_MS))) failure ??= `no answer in ${CONNECT_MS / 1000} s`;
  else await greeting.catch((error: unknown) => (failure ??= error));
  isUp = failure === undefined;
  if (isUp) return { bullmq, redis, address };

  redis.disconnect();
  const cause = messageOf(failure) || 'the connection was refused';
  const cure = /NOAUTH|WRONGPASS/.test(cause) ? 'Put the right password in the URL' : 'Start it, or check the URL';
  throw new InlineToolError('unavailable', `Cannot use the Redis server at ${address} (${cause}). ${cure}.`);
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
