// A session's variables are the realm's, so one that bore a global's name would hide that from every module too.
import type { AnyNode } from 'acorn';
import { type Edit, insert, listChildren } from './edits.js';

export const OWN_SUFFIX = '$own';

/** Adds the suffix to each variable of these names, whatever its scope. A class stays itself under its own name. */
export function renameGlobals(node: AnyNode, names: string[], isTop = true): Edit[] {
  if (node.type === 'Identifier') return names.includes(node.name) ? [insert(node.end, OWN_SUFFIX)] : [];
  const id = isTop && 'id' in node ? (node.id as { name: string }) : undefined;
  const inner = node.type === 'ClassDeclaration' ? names.filter((name) => name !== id?.name) : names;
  const word = 'computed' in node && !node.computed ? ('key' in node ? node.key : node.property) : undefined;
  const isShorthand = node.type === 'Property' && node.shorthand && word?.type === 'Identifier';
  return [
    ...(isShorthand && names.includes(word.name) ? [insert(word.end, `: ${word.name}`)] : []),
    ...listChildren(node).flatMap((child) =>
      child === id || child === word ? [] : renameGlobals(child, inner, false),
    ),
  ];
}
