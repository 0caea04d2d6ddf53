import { randomUUID } from 'node:crypto';
import { readMessage } from '../../base/errors.js';
import { isRecord } from '../../base/is-record.js';
import { formatPath } from '../../base/parse-options.js';
import type { CallOptions } from '../../index.js';
import { assignToolNames } from '../../tool/tool-names.js';
import type { Caller } from '../offer.js';
import type { ToolsetFunction } from '../options.js';
import { followReference, type JsonSchema } from '../schema-parts.js';
import { describesObject } from '../tool-input.js';
import { type InputCheck, readSchema, showSchema } from './function-schema.js';
import { makeIdentifier } from './identifiers.js';
import { isOfMcp, throwIfFailed } from './mcp-result.js';
import { type Signature, writePythonSignature } from './stubs.js';
import { takeLast } from './take-last.js';
import { listFields } from './type-text.js';

/** What `host` itself has in Python, and what would make it a promise in JavaScript. */
const RESERVED = ['aio', 'Error', 'then'];

/** One of a toolset's functions, under the name that code calls it by. */
export interface HostFunction extends Signature {
  check: InputCheck;
  /** For version 7 of the AI SDK, where a tool may have a schema for its context. */
  checkContext: InputCheck;
  execute: NonNullable<ToolsetFunction['execute']>;
}

export function adoptFunctions(given: Record<string, unknown>, refuse: (problem: string) => Error): HostFunction[] {
  const names = assignToolNames(Object.keys(given), RESERVED, makeIdentifier);
  return Object.entries(given).map(([key, each], index) => {
    const place = formatPath('options.functions', [key]);
    try {
      return { ...adopt(each, place), name: names[index] ?? '' };
    } catch (error) {
      throw refuse(`${place}: ${readMessage(error) ?? ''}`);
    }
  });
}

/** The functions as `execute` takes them, for one call. */
export function bindFunctions(functions: HostFunction[], { sdkOptions }: Caller): CallOptions['functions'] {
  const bind = (each: HostFunction): NonNullable<CallOptions['functions']>[string] =>
    async function (...args: unknown[]) {
      const { signal: abortSignal } = this;
      const input = await readInput(each, args);
      const context = await each.checkContext(sdkOptions?.context).catch((error: unknown) => {
        const problem = `The host gave it no context, in toolsContext.run_code, that fits its contextSchema (${readMessage(error) ?? ''})`;
        throw new Error(`host.${each.name} was not run. ${problem}. No change to the call will help.`);
      });
      abortSignal.throwIfAborted();
      const withoutClock = <T>(wait: Promise<T>): Promise<T> => this.withoutClock(wait);
      // Each has an id of its own, since a tool may use that to do its work only once.
      const toolCallId = [sdkOptions?.toolCallId, randomUUID()].filter(Boolean).join('-');
      const options = { messages: [], ...sdkOptions, context, toolCallId, abortSignal, withoutClock };
      const result = await takeLast(each.execute(input, options), abortSignal);
      return each.isOfMcp ? throwIfFailed(result) : result;
    };
  return Object.fromEntries(functions.map((each) => [each.name, bind(each)]));
}

function adopt(given: unknown, place: string): Omit<HostFunction, 'name'> {
  if (typeof given === 'function') throw new Error('expected a tool, and not a bare function; pass it as { execute }');
  const tool = (given ?? {}) as ToolsetFunction & { needsApproval?: unknown; contextSchema?: unknown };
  if (tool.needsApproval) {
    throw new Error(
      'it needs approval, and code would call it unasked. Offer it as a tool of its own, or remove needsApproval and ask inside execute',
    );
  }
  if (typeof tool.execute !== 'function') throw new Error('it has no execute function, so the host cannot run it');
  return {
    description: describe(tool),
    ...readSchema(tool.inputSchema, `${place}.inputSchema`),
    checkContext: readSchema(tool.contextSchema, `${place}.contextSchema`).check,
    output: showSchema(tool.outputSchema, 'output'),
    isOfMcp: isOfMcp(tool),
    execute: tool.execute.bind(tool),
  };
}

/** One that is made from a call's context cannot be had ahead of the calls. */
function describe({ description }: ToolsetFunction): string | undefined {
  try {
    return typeof description === 'function' ? description({ context: undefined }) : description;
  } catch {
    return undefined;
  }
}

async function readInput(chosen: HostFunction, args: unknown[]): Promise<unknown> {
  const { name, input, check } = chosen;
  try {
    if (args.length > 1) throw new Error(`It takes one argument, and got ${args.length}.`);
    const given = args.length === 0 && takesObject(input) ? {} : args[0];
    return await check(given).catch((error: unknown) => checkWithoutNulls(chosen, given, error));
  } catch (error) {
    const problem = (readMessage(error) ?? '').replace(/\.?$/, '.');
    throw new Error(`host.${name} was not run. ${problem} Its form is: ${writePythonSignature(chosen)}`, {
      cause: error,
    });
  }
}

function takesObject(input: JsonSchema | undefined): boolean {
  return input === undefined || describesObject(input);
}

/** In Python, `None` is how one leaves an argument out. A null that the schema takes was meant, and stays. */
async function checkWithoutNulls(
  { input = {}, check }: HostFunction,
  given: unknown,
  error: unknown,
): Promise<unknown> {
  if (!isRecord(given)) throw error;
  const nulls = listFields(followReference(input, input), input)
    .filter(({ name, isRequired }) => !isRequired && given[name] === null)
    .map(({ name }) => name);
  if (nulls.length === 0) throw error;
  let kept = Object.fromEntries(Object.entries(given).filter(([name]) => !nulls.includes(name)));
  let checked = await check(kept);
  for (const name of nulls) {
    const more = { ...kept, [name]: null };
    [kept, checked] = await check(more).then(
      (value) => [more, value] as const,
      () => [kept, checked] as const,
    );
  }
  return checked;
}
