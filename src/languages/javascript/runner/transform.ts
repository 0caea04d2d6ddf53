import type { AnyNode, Identifier, ImportDeclaration, Literal, Token } from 'acorn';
import { losesCode, stripTypes } from '../../typescript/strip-types.js';
import { applyEdits, type Edit, parseBody } from './edits.js';

export { makeLasting, showLast } from './notebook.js';

/**
 * Turns a module into the body of an async function. No line moves; imports go to a line 0, as they are hoisted.
 * With `keepsImports`, TypeScript keeps those that only a later call may use.
 */
export function transform(given: string, isTypeScript: boolean, keepsImports = false): string {
  const source = isTypeScript ? compile(given, false, keepsImports) : given;
  const tokens: Token[] = [];
  const body = locateError(() => parseBody(source, tokens));
  const head: string[] = [];
  const edits: Edit[] = [];
  for (const node of body) rewriteStatement(node, source, head, edits);
  const isModule = edits.length > 0;

  for (const [index, { type, start, end }] of tokens.entries()) {
    const next = tokens[index + 1]?.type.label;
    if (type.keyword !== 'import' || !isImportExpression(body, start)) continue;
    edits.push({ start, end, text: next === '(' ? '__tool.import' : '__tool' });
  }
  return `${isModule ? '"use strict"; ' : ''}${head.join(' ')}\n${applyEdits(source, edits)}`;
}

export function compile(source: string, toCommonJs: boolean, keepsImports = false): string {
  return locateError(() => {
    const code = stripTypes(source, toCommonJs, undefined, keepsImports);
    if (!losesCode(source)) return code;
    throw new SyntaxError('A namespace that holds code is not supported. Use an object or a module in its place.');
  });
}

function rewriteStatement(node: AnyNode, source: string, head: string[], edits: Edit[]): void {
  const replace = (text: string, end = node.end): number => edits.push({ start: node.start, end, text });
  const publish = (name: string, value: string): number =>
    head.push(`Object.defineProperty(__tool.exports, ${JSON.stringify(name)}, { get: () => ${value} });`);
  if (node.type === 'ImportDeclaration') {
    head.push(spellImport(node));
    replace(';');
  } else if (node.type === 'ExportAllDeclaration') {
    head.push(
      `Object.setPrototypeOf(__tool.exports, { ...Object.getPrototypeOf(__tool.exports), ...await __tool.import(${node.source.raw ?? ''}) });`,
    );
    replace(';');
  } else if (node.type === 'ExportNamedDeclaration') {
    const from = node.source ? `__from${node.start}` : undefined;
    if (from) head.push(`const ${from} = await __tool.import(${node.source?.raw ?? ''});`);
    for (const { local, exported } of node.specifiers)
      publish(nameOf(exported), from ? `${from}[${JSON.stringify(nameOf(local))}]` : nameOf(local));
    replace(';', node.declaration?.start);
  } else if (node.type === 'ExportDefaultDeclaration') {
    const { declaration } = node;
    const name = declaration.type.endsWith('Declaration')
      ? (declaration as { id?: Identifier | null }).id?.name
      : undefined;
    const keywords =
      /^export(\s|\/\*[^]*?\*\/|\/\/.*)+default/.exec(source.slice(node.start, declaration.start))?.[0] ?? '';
    if (name) publish('default', name);
    else edits.push({ start: node.end, end: node.end, text: ';' });
    replace(name ? ';' : ';__tool.exports.default =', node.start + keywords.length);
  }
}

function spellImport({ specifiers, source, attributes }: ImportDeclaration): string {
  const named = specifiers.flatMap((each) =>
    each.type === 'ImportNamespaceSpecifier'
      ? []
      : [{ name: each.type === 'ImportSpecifier' ? nameOf(each.imported) : 'default', as: each.local.name }],
  );
  const whole = specifiers.find((each) => each.type === 'ImportNamespaceSpecifier')?.local.name;
  const options = { with: Object.fromEntries(attributes.map(({ key, value }) => [nameOf(key), value.value])) };
  const given = [source.value, options, named.map(({ name }) => name)].map((each) => JSON.stringify(each));
  const loaded = `await __tool.import(${given.join(', ')})`;
  const pattern = `{ ${named.map(({ name, as }) => `${JSON.stringify(name)}: ${as}`).join(', ')} }`;
  return whole ? `const ${whole} = ${loaded}, ${pattern} = ${whole};` : `const ${pattern} = ${loaded};`;
}

/** Tells `import(…)` and `import.meta` from a declaration, and from a method named `import`. */
function isImportExpression(within: unknown, at: number): boolean {
  if (typeof within !== 'object' || within === null) return false;
  const { type, start = at, end = at + 1 } = within as Partial<AnyNode>;
  if (at < start || at >= end) return false;
  if (start === at && (type === 'ImportExpression' || type === 'MetaProperty')) return true;
  return Object.values(within).some((child) => isImportExpression(child, at));
}

function nameOf(node: Identifier | Literal): string {
  return node.type === 'Identifier' ? node.name : String(node.value);
}

/** Both parsers end a message with "(line:column)". Acorn counts columns from 0, and has `raisedAt`. */
function locateError<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const [, problem, line, column] = /^([^]*) \((\d+):(\d+)\)$/.exec((error as Error).message) ?? [];
    if (problem === undefined) throw error;
    const message = `${problem} (line ${line ?? ''}, column ${Number(column) + Number('raisedAt' in (error as Error))})`;
    throw Object.assign(new SyntaxError(message), { line });
  }
}
