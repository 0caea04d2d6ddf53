import { InlineToolError } from '../base/errors.js';
import type { Tree } from '../files/tree.js';
import { targets } from './target.js';

/** A context's directory, or a draft's picture of it, as it is now. For the optional parts. */
export function openTree(contextOrDraft: object): Tree {
  const target = targets.get(contextOrDraft);
  if (!target) throw new InlineToolError('invalid-option', 'Expected a SkillContext or one of its drafts.');
  return target.snapshot().open();
}
