import type { Progress } from '../tally.js';

const MAX_CELLS = 30;
const ERASE_LINE = '\r\x1b[K';

/** One line that redraws itself. It writes nothing to what is not a terminal. */
export function startProgressBar(
  stream: NodeJS.WriteStream,
  total: number,
): { update: (progress: Pick<Progress, 'done' | 'counts'>) => void; end: () => void } {
  const write = (text: string): unknown =>
    stream.isTTY && process.env.TERM !== 'dumb' && stream.write(ERASE_LINE + text);
  const update = ({ done, counts }: Pick<Progress, 'done' | 'counts'>): void => {
    // A line that wraps cannot be erased.
    const columns = (stream.columns || 80) - 1;
    const text = `${done}/${total}  ${counts.pass} passed, ${counts.fail} failed, ${counts.unknown} unknown`;
    const cells = Math.max(5, Math.min(MAX_CELLS, columns - text.length - 3));
    const full = Math.floor((cells * done) / total);
    write(`[${'#'.repeat(full)}${'-'.repeat(cells - full)}] ${text}`.slice(0, columns));
  };
  update({ done: 0, counts: { pass: 0, fail: 0, unknown: 0 } });
  return { update, end: () => void write('') };
}
