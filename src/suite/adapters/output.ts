import { CAPTURE_LIMITS } from '../files/capture.js';
import type { Evidence } from './host-adapter.js';

export interface Output {
  add: (text: string, stream: 'stdout' | 'stderr') => void;
  read(): Required<Pick<Evidence, 'stdout' | 'stderr' | 'truncated'>>;
}

const KEPT_STDERR_CHARS = 65_536;

/** Keeps the start of stdout, as much as of a file, for assertions; and the end of stderr, where a cause stands. */
export function collectOutput(): Output {
  const kept = { stdout: '', stderr: '', truncated: false };
  let roomBytes = CAPTURE_LIMITS.maxFileBytes;
  const add: Output['add'] = (text, stream) => {
    if (stream === 'stderr') kept.stderr = (kept.stderr + text).slice(-KEPT_STDERR_CHARS);
    else if (!kept.truncated) {
      const bytes = Buffer.byteLength(text);
      kept.truncated = bytes > roomBytes;
      kept.stdout += kept.truncated ? Buffer.from(text).toString('utf8', 0, roomBytes) : text;
      roomBytes -= bytes;
    }
  };
  return { add, read: () => ({ ...kept }) };
}
