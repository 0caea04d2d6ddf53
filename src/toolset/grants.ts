import type { Draft, InlineTool, InlineToolExecutor, SkillContext } from '../index.js';

/** What a call might do. False only where the kernel keeps it from happening. */
export interface Grants {
  writes: boolean;
  network: boolean;
}

export function findGrants(
  executor: InlineToolExecutor,
  target: SkillContext | Draft,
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
