import type { IncomingMessage } from 'node:http';

export const MAX_HEADER_BYTES = 64 * 1024;

const OF_ONE_HOP = ['connection', 'keep-alive', 'proxy-connection', 'proxy-authorization', 'te', 'trailer', 'upgrade'];

/** Those that go on to the next hop. The length goes last: after it, Node would encode a file's name a second time. */
export function copyHeaders({ rawHeaders }: IncomingMessage, dropped: string[]): [name: string, value: string][] {
  const pairs = rawHeaders.flatMap((name, index): [string, string][] => {
    const isKept = index % 2 === 0 && ![...OF_ONE_HOP, ...dropped].includes(name.toLowerCase());
    return isKept ? [[name, rawHeaders[index + 1] ?? '']] : [];
  });
  const isLength = ([name]: [string, string]): number => Number(name.toLowerCase() === 'content-length');
  return pairs.sort((left, right) => isLength(left) - isLength(right));
}
