// Rewrites the body of an async function, as `transform` gives it, to behave like a notebook's cell.
import type { AnyNode, VariableDeclaration } from 'acorn';
import { applyEdits, type Edit, insert, parseBody } from './edits.js';

/** It also works in a function that is sent elsewhere as text. */
const GATE = " (typeof __tool === 'object' ? __tool.gate : (value) => value)(";
const NEW_SCOPES = /Function|^StaticBlock$/;

/** Hands the last expression to `__tool.show`. A semicolon is too usual to hide more than the result of a call. */
export function showLast(code: string): string {
  const body = parseBody(code);
  return applyEdits(
    code,
    markLast(
      code,
      body.findLast(({ type }) => type !== 'EmptyStatement'),
      false,
    ),
  );
}

/** `if (require.main === module) main()` shows nothing, but is awaited too. */
function markLast(code: string, last: AnyNode | null | undefined, isNested: boolean): Edit[] {
  if (last?.type === 'IfStatement')
    return [last.consequent, last.alternate].flatMap((each) => markLast(code, each, true));
  if (last?.type === 'BlockStatement') return markLast(code, last.body.at(-1), true);
  if (last?.type !== 'ExpressionStatement' || last.directive === 'use strict') return [];
  const { expression, start, end } = last;
  if (/^(Assignment|Update)/.test(expression.type)) return [];
  const hasSemicolon = code[end - 1] === ';';
  const inner = expression.type === 'AwaitExpression' ? expression.argument : expression;
  const isQuiet = isNested || (hasSemicolon && /^(Call|New|Chain)/.test(inner.type));
  return [insert(start, 'await __tool.show(('), insert(end - Number(hasSemicolon), `), ${isQuiet})`)];
}

/**
 * Turns top-level declarations into assignments to `names`, which the caller declares once for the session. Function
 * declarations go to `hoisted`, on their own lines. Each `await` passes `__tool.gate`, which a stopped call closes.
 */
export function makeLasting(code: string): { names: string[]; hoisted: string; body: string } {
  const statements = parseBody(code);
  const names: string[] = [];
  const [hoisted, body]: [Edit[], Edit[]] = [[], []];
  const visit = (node: AnyNode, edits: Edit[], parent?: AnyNode, isTop = true): void => {
    for (const child of listChildren(node)) visit(child, edits, node, isTop && !NEW_SCOPES.test(node.type));
    if (node.type === 'AwaitExpression') edits.push(insert(node.start + 'await'.length, GATE), insert(node.end, ')'));
    if (node.type !== 'VariableDeclaration' || node.kind.endsWith('using')) return;
    if (parent && !(isTop && node.kind === 'var')) return;
    names.push(...node.declarations.flatMap(({ id }) => listBound(id)));
    edits.push(...undeclare(node, parent));
  };
  for (const node of statements) {
    const { start, end } = node;
    const isFunction = node.type === 'FunctionDeclaration';
    const [own, other] = isFunction ? [hoisted, body] : [body, hoisted];
    visit(node, own);
    if (!(node.type === 'ExpressionStatement' && node.directive)) other.push({ start, end, text: ';' });
    if ((isFunction || node.type === 'ClassDeclaration') && node.id) {
      names.push(node.id.name);
      own.push(insert(start, `;${node.id.name} = `), insert(end, ';'));
      // Or its own name would mean itself for good, even once it has been wrapped.
      if (isFunction) own.push({ start: node.id.start, end: node.id.end, text: '' });
    }
  }
  return { names, hoisted: applyEdits(code, hoisted), body: applyEdits(code, body) };
}

function undeclare({ start, end, kind, declarations }: VariableDeclaration, parent?: AnyNode): Edit[] {
  const keyword = { start, end: start + kind.length };
  if (parent && 'left' in parent && parent.left.start === start) return [{ ...keyword, text: '' }];
  const unset = declarations.filter(({ init }) => !init && kind === 'let');
  const last = declarations.at(-1)?.end ?? end;
  const isInLoopHead = parent?.type === 'ForStatement' && parent.init?.start === start;
  return [
    { ...keyword, text: 'void (' },
    ...unset.map((each) => insert(each.end, ' = void 0')),
    insert(last, last === end && !isInLoopHead ? ');' : ')'),
  ];
}

function listBound(pattern: AnyNode): string[] {
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'AssignmentPattern') return listBound(pattern.left);
  if (pattern.type === 'Property') return listBound(pattern.value);
  return listChildren(pattern).flatMap(listBound);
}

function listChildren(node: AnyNode): AnyNode[] {
  const fields = Object.values(node).flat() as (Partial<AnyNode> | null)[];
  return fields.filter((each): each is AnyNode => typeof each?.type === 'string');
}
