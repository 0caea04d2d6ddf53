import type { InlineTool } from '../index.js';
import type { Toolset } from './options.js';

/** What a call might do. False only where the kernel keeps it from happening. */
export interface Grants {
  writes: boolean;
  network: boolean;
}

export function findGrants(
  executor: Toolset['executor'],
  target: Toolset['context'],
  { capabilities }: InlineTool = {},
): Grants {
  const context = 'context' in target ? target.context : target;
  // A call that runs at all has the guarantees that its executor requires.
  const { required } = executor;
  return {
    writes: !required.includes('files') || (context.writable && capabilities?.writes !== false),
    network: !required.includes('network') || (context.network && capabilities?.network !== false),
  };
}

/** The host's functions are outside the sandbox, and may do anything. */
export function findOfferGrants(
  { executor, context }: Pick<Toolset, 'executor' | 'context'>,
  callsHost: boolean,
  tool?: InlineTool,
): Grants {
  return callsHost ? { writes: true, network: true } : findGrants(executor, context, tool);
}
