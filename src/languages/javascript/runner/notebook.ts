// Rewrites the body of an async function, as `transform` gives it, to behave like a notebook's cell.
import type { AnyNode, VariableDeclaration } from 'acorn';
import { applyEdits, type Edit, insert, listChildren, parseBody } from './edits.js';
import { OWN_SUFFIX, renameGlobals } from './rename-globals.js';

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

/** What the session's code has declared, and what Node gives it. */
export interface Names {
  declared: ReadonlySet<string>;
  given: ReadonlySet<string>;
}

/**
 * Turns top-level declarations into assignments to `variables`, which the caller declares once for the session. Function
 * declarations go to `hoisted`, on their own lines. Each `await` passes `__tool.gate`, which a stopped call closes,
 * with a 1 if it is inside a function.
 */
export function makeLasting(
  code: string,
  { declared, given }: Names,
): { variables: Map<string, string>; hoisted: string; body: string } {
  const statements = parseBody(code);
  const toVariable = (name: string): string => (given.has(name) ? name + OWN_SUFFIX : name);
  const names: string[] = [];
  const [hoisted, body]: [Edit[], Edit[]] = [[], []];
  const visit = (node: AnyNode, edits: Edit[], parent?: AnyNode, isTop = true): void => {
    for (const child of listChildren(node)) visit(child, edits, node, isTop && !NEW_SCOPES.test(node.type));
    if (node.type === 'AwaitExpression')
      edits.push(insert(node.start + 'await'.length, GATE), insert(node.end, isTop ? ')' : ', 1)'));
    if (node.type !== 'VariableDeclaration' || node.kind.endsWith('using')) return;
    if (parent && !(isTop && node.kind === 'var')) return;
    names.push(...node.declarations.flatMap(({ id }) => listBound(id)));
    edits.push(...undeclare(node, parent));
  };
  for (const node of statements) {
    const { start, end } = node;
    const [own, other] = isFunction(node) ? [hoisted, body] : [body, hoisted];
    visit(node, own);
    if (!(node.type === 'ExpressionStatement' && node.directive)) other.push({ start, end, text: ';' });
    if ((node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') && node.id) {
      const { id } = node;
      names.push(id.name);
      own.push(insert(start, `;${toVariable(id.name)} = `), insert(end, ';'));
      // Or its own name would mean itself for good, even once it has been wrapped.
      if (isFunction(node) && !given.has(id.name)) own.push({ start: id.start, end: id.end, text: '' });
    }
  }
  const hidden = [...given].filter((name) => declared.has(name) || names.includes(name));
  const apply = (nodes: AnyNode[], edits: Edit[]): string => {
    const renames = hidden.length > 0 ? nodes.flatMap((node) => renameGlobals(node, hidden)) : [];
    return applyEdits(code, [...renames, ...edits]);
  };
  const rest = statements.filter((node) => !isFunction(node));
  return {
    variables: new Map(names.map((name) => [name, toVariable(name)])),
    hoisted: apply(statements.filter(isFunction), hoisted),
    body: apply(rest, body),
  };
}

function isFunction({ type }: AnyNode): boolean {
  return type === 'FunctionDeclaration';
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
