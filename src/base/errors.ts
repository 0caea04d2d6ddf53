import { listSome } from './clip-text.js';
import type { Limits } from './limits.js';

/** Why a call failed. `docs/api.md` describes each code. */
export type ErrorCode =
  | 'invalid-tool'
  | 'invalid-input'
  | 'invalid-output'
  | 'denied'
  | 'timeout'
  | 'cancelled'
  | 'out-of-memory'
  | 'limit'
  | 'exception'
  | 'exit'
  | 'conflict'
  | 'unavailable'
  | 'internal';

/** The failure of a call, as plain data. */
export interface ToolError {
  code: ErrorCode;
  message: string;
  /** The way out, worded for the host. */
  hint?: string;
  /** The hint in parts, where some of it is beyond the tool's code and input. */
  remedy?: {
    /** What a change to the tool's code or input can do. A model is told only this. */
    tool?: string;
    /** What to do on the host's machine. */
    host?: string;
    /** The option that the hint would change, such as `limits.timeoutMs`. */
    option?: string;
    /** What to add to that option, if it is a list. */
    entry?: string;
  };
  traceback?: string;
  limit?: keyof Limits | 'codeBytes' | 'inputBytes' | 'valueBytes' | 'depth' | 'changedFiles';
  capability?: 'writes' | 'network';
  paths?: string[];
}

/** All that the library throws. */
export class InlineToolError extends Error {
  override name = 'InlineToolError';
  code: ErrorCode | 'invalid-option' | 'invalid-file' | 'not-found' | 'closed';
  paths?: string[];

  constructor(code: InlineToolError['code'], message: string, options: { paths?: string[]; cause?: unknown } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    if (options.paths) this.paths = options.paths;
  }
}

/** A failure that `execute` reports in its result and every other method throws. */
export class Refusal extends InlineToolError {
  readonly detail: ToolError;

  constructor(detail: ToolError) {
    super(detail.code, [detail.message, detail.hint].filter(Boolean).join(' '), { paths: detail.paths });
    this.detail = detail;
  }
}

/** @internal */
export const SHORTAGE_HINT =
  'Try again later, lower concurrency, or raise the host\'s limit on open files ("ulimit -n").';

/** @internal A lack of descriptors, processes or memory. It passes, so nothing may be concluded from it. */
export function isShortage(error: unknown): boolean {
  return hasCode(error, 'EMFILE', 'ENFILE', 'EAGAIN', 'ENOMEM', 'ERR_WORKER_INIT_FAILED');
}

/** @internal */
export function toToolError(error: unknown): ToolError {
  if (error instanceof Refusal) return error.detail;
  const message = error instanceof Error ? error.message : String(error);
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) {
    return { code: 'internal', message: `The disk is full (${message}).`, hint: 'Free some space and try again.' };
  }
  if (isShortage(error))
    return { code: 'internal', message: `The host is short of resources (${message}).`, hint: SHORTAGE_HINT };
  if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) {
    const host = 'Give the user that runs the host access to that path.';
    return {
      code: 'denied',
      message: `The host itself was denied access (${message}).`,
      hint: host,
      remedy: { host },
    };
  }
  if (hasCode(error, 'ENAMETOOLONG')) {
    return { code: 'denied', message: 'A path is too long for the system.', hint: 'Nest folders less deeply.' };
  }
  return { code: 'internal', message };
}

/** @internal Runs a public method's body, so that whatever goes wrong in it is thrown as an InlineToolError. */
export async function withPublicErrors<T>(body: () => T | Promise<T>): Promise<T> {
  try {
    return await body();
  } catch (error) {
    if (error instanceof InlineToolError) throw error;
    throw Object.assign(new Refusal(toToolError(error)), { cause: error });
  }
}

/** @internal */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(String((error as { code?: unknown } | null)?.code));
}

/** @internal Names the first few paths in a message; `error.paths` carries the rest. */
export function quotePaths(paths: string[]): string {
  return listSome(paths, JSON.stringify);
}

/** @internal Anything can be thrown, even what cannot be made a string. */
export function readMessage(error: unknown): string | undefined {
  try {
    return String(error instanceof Error ? (error.message as unknown) : error);
  } catch {
    return undefined;
  }
}
