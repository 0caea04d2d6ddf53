import { z } from 'zod';
import { refuseArguments, toJsonSchema } from '../../toolset/tool-input.js';
import { deny, fail, interrupt, type Verdict } from '../outcome.js';
import { take } from '../text.js';
import type { Callable } from '../tools/callable.js';
import type { TurnParts } from '../turn-parts.js';
import { MAX_CONTENT_CHARS } from './shelf.js';

/** Leaves room for the page's other fields. */
const PAGE_CHARS = MAX_CONTENT_CHARS - 200;

const inputSchema = z.object({
  id: z.string().describe('The artifact_id.'),
  offset: z.int().nonnegative().nullish().describe("The character to start at: 0, or the last page's next_offset."),
});

/** The tool with which the model pages through an artifact. */
export function createReadTool({ sdk, shelf, budget: { deadline } }: TurnParts): Callable {
  return {
    declaration: {
      description: 'Reads a page of a tool output that was too long to show.',
      inputSchema: sdk.jsonSchema(() => toJsonSchema(inputSchema)),
    },
    isReadOnly: true,
    isIdempotent: true,
    hidesChanges: false,
    needsNetwork: false,
    run: async ({ input }) => {
      const { data, error } = inputSchema.safeParse(input);
      if (error) {
        const { message, hint } = refuseArguments(error, 'Call it as { "id": "art_…", "offset": 0 }.').error;
        return deny('validation', message, hint);
      }
      const done = await deadline.race(() => shelf.read(data.id));
      return done ? turnPage(done.value, data.offset ?? 0) : interrupt(deadline);
    },
  };
}

function turnPage(whole: string | undefined, offset: number): Verdict {
  if (whole === undefined) {
    return fail('not-found', 'No artifact has this id, or it has expired.', {
      hint: 'Run the tool that made it again.',
    });
  }
  if (offset > whole.length) {
    return deny('validation', `The offset is past the artifact's end.`, `Give an offset below ${whole.length}.`);
  }
  const text = take(whole.slice(offset), PAGE_CHARS);
  const end = offset + text.length;
  return {
    kind: 'result',
    content: { text, offset, total_chars: whole.length, ...(end < whole.length && { next_offset: end }) },
  };
}
