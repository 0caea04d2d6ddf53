import { StringDecoder } from 'node:string_decoder';
import type { Job } from './job.js';

type Stream = 'stdout' | 'stderr';

/** Passes output to the host's callback in whole characters. Whatever the callback does, the call goes on. */
export function streamOutput(onOutput: NonNullable<Job['onOutput']>): {
  add(chunk: Buffer, stream: Stream): void;
  end(): void;
} {
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  const pass = async (text: string, stream: Stream): Promise<void> => {
    try {
      if (text) await onOutput(text, stream);
    } catch {
      // The host's own error is not the tool's.
    }
  };
  return {
    add: (chunk, stream) => void pass(decoders[stream].write(chunk), stream),
    end: () => {
      for (const stream of ['stdout', 'stderr'] as const) void pass(decoders[stream].end(), stream);
    },
  };
}
