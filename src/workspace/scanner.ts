// The tree scanner: all of the core that the optional parts may use besides `src/index.ts`.
import { InlineToolError } from '../tool/errors.js';
import { targets } from './target.js';
import type { Tree } from './tree/tree.js';

/** @internal */
export { hasCode, publicly, Refusal } from '../tool/errors.js';
/** @internal */
export { execa } from '../tool/execa.js';
export { joinSteps } from '../tool/hints.js';
export { findJsonSchemaIssues } from '../tool/json-schema.js';
export { formatPath, parseOptions } from '../tool/parse-options.js';
/** @internal */
export { findSchemaProblem } from '../tool/schema.js';
export { createMatcher } from './matcher.js';
export { createScope, type Scope } from './scope.js';
export { DiskTree } from './tree/disk-tree.js';
export type { Entry } from './tree/entry.js';
export { copyBytes, hashFile, readBytes } from './tree/file-bytes.js';
export { ancestorsOf, decodeName, encodePath, isInside, isTreePath, parentOf } from './tree/paths.js';
export { removeTree } from './tree/remove-tree.js';
export { resolveInside } from './tree/resolve-inside.js';
export { createFinder, type Tree, walk } from './tree/tree.js';

/** A context's directory, or a draft's picture of it, as it is now. */
export function openTree(contextOrDraft: object): Tree {
  const target = targets.get(contextOrDraft);
  if (!target) throw new InlineToolError('invalid-option', 'Expected a SkillContext or one of its drafts.');
  return target.snapshot().open();
}
