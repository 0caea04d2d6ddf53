import { InlineToolError } from '../index.js';

/** A command reports by setting `process.exitCode` to one of these, or by throwing. */
export const EXIT = {
  success: 0,
  /** The tool or a test failed. */
  failure: 1,
  /** A wrong call: an unknown option, a missing file, a file that cannot be read. */
  usage: 2,
  /** It could not be judged or run. */
  unable: 3,
} as const;

export function statusOfError(error: unknown): number {
  if (!(error instanceof InlineToolError)) return EXIT.unable;
  if (['invalid-option', 'invalid-file', 'not-found'].includes(error.code)) return EXIT.usage;
  return ['unavailable', 'internal', 'closed'].includes(error.code) ? EXIT.unable : EXIT.failure;
}

export function refuseUsage(message: string): InlineToolError {
  return new InlineToolError('invalid-option', message);
}
