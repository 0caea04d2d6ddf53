import { createRequire } from 'node:module';
import type * as Transform from './transform.js';

/** The parsers take longer to load than most tools take to run, so they are a file of their own. */
export function loadTransform(): typeof Transform {
  return createRequire(__filename)('./transform.cjs') as typeof Transform;
}
