import { randomUUID } from 'node:crypto';
import { readMessage } from '../../base/errors.js';
import { formatPath } from '../../base/parse-options.js';
import type { CallOptions } from '../../index.js';
import { assignToolNames } from '../../tool/tool-names.js';
import type { Caller } from '../offer.js';
import type { ToolsetFunction } from '../options.js';
import type { JsonSchema } from '../portable-schema.js';
import { describesObject } from '../tool-input.js';
import { type InputCheck, readInputSchema, showSchema } from './function-schema.js';
import { makeIdentifier } from './identifiers.js';
import { type Signature, writePythonSignature } from './stubs.js';
import { takeLast } from './take-last.js';

/** What `host` itself has in Python, and what would make it a promise in JavaScript. */
const RESERVED = ['aio', 'Error', 'then'];

/** The AI SDK's tools for an MCP server return that protocol's whole result, and have no schema for it. */
const MCP_RESULT = {
  properties: {
    content: { items: { properties: { type: { type: 'string' }, text: { type: 'string' } }, required: ['type'] } },
    structuredContent: {},
    isError: { type: 'boolean' },
  },
  required: ['content'],
};

/** One of a toolset's functions, under the name that code calls it by. */
export interface HostFunction extends Signature {
  check: InputCheck;
  execute: NonNullable<ToolsetFunction['execute']>;
}

export function adoptFunctions(given: Record<string, unknown>, refuse: (problem: string) => Error): HostFunction[] {
  const names = assignToolNames(Object.keys(given), RESERVED, makeIdentifier);
  return Object.entries(given).map(([key, each], index) => {
    try {
      return { ...adopt(each), name: names[index] ?? '' };
    } catch (error) {
      throw refuse(`${formatPath('options.functions', [key])}: ${readMessage(error) ?? ''}`);
    }
  });
}

/** The functions as `execute` takes them, for one call. */
export function bindFunctions(functions: HostFunction[], { sdkOptions }: Caller): CallOptions['functions'] {
  const bind = (each: HostFunction): NonNullable<CallOptions['functions']>[string] =>
    async function (...args: unknown[]) {
      const { signal: abortSignal } = this;
      const input = await readInput(each, args);
      abortSignal.throwIfAborted();
      const withoutClock = <T>(wait: Promise<T>): Promise<T> => this.withoutClock(wait);
      // Each has an id of its own, since a tool may use that to do its work only once.
      const toolCallId = [sdkOptions?.toolCallId, randomUUID()].filter(Boolean).join('-');
      const options = { messages: [], context: undefined, ...sdkOptions, toolCallId, abortSignal, withoutClock };
      return takeLast(each.execute(input, options), abortSignal);
    };
  return Object.fromEntries(functions.map((each) => [each.name, bind(each)]));
}

function adopt(given: unknown): Omit<HostFunction, 'name'> {
  if (typeof given === 'function') throw new Error('expected a tool, and not a bare function; pass it as { execute }');
  const tool = (given ?? {}) as ToolsetFunction & { needsApproval?: unknown; type?: unknown };
  if (tool.needsApproval) {
    throw new Error(
      'it needs approval, and code would call it unasked. Offer it as a tool of its own, or remove needsApproval and ask inside execute',
    );
  }
  if (typeof tool.execute !== 'function') throw new Error('it has no execute function, so the host cannot run it');
  const isOfMcp = tool.type === 'dynamic' && '_meta' in tool;
  const { description } = tool;
  return {
    description: typeof description === 'function' ? description({ context: undefined }) : description,
    ...readInputSchema(tool.inputSchema),
    output: showSchema(tool.outputSchema, 'output') ?? (isOfMcp ? MCP_RESULT : undefined),
    execute: tool.execute.bind(tool),
  };
}

async function readInput(chosen: HostFunction, args: unknown[]): Promise<unknown> {
  const { name, input, check } = chosen;
  try {
    if (args.length > 1) throw new Error(`It takes one argument, and got ${args.length}.`);
    return await check(args.length === 0 && takesObject(input) ? {} : args[0]);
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
