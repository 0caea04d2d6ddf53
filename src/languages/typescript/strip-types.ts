// Bundled into the JavaScript runner and into the gate's test runner.
import { tokenizer } from 'acorn';
import { transform } from 'sucrase';

/** Moves no line. A `filePath` that ends in "x" may hold JSX. */
export function stripTypes(source: string, toCommonJs: boolean, filePath?: string, keepUnusedImports = false): string {
  return transform(source.replace(/^\uFEFF/, ''), {
    filePath,
    keepUnusedImports,
    transforms: [
      'typescript',
      ...(filePath?.endsWith('x') ? ['jsx' as const] : []),
      ...(toCommonJs ? ['imports' as const] : []),
    ],
    jsxRuntime: 'automatic',
    production: true,
    disableESTransforms: true,
    preserveDynamicImport: true,
  }).code;
}

/** Sucrase drops a namespace whole. As a bare block, it shows whether it held more than types. Throws if that does not parse. */
export function losesCode(source: string, filePath?: string): boolean {
  const asBlocks = source.replace(/(?:\bexport\s+)?\b(?<!declare\s+)namespace[ \t]+[\w$.]+\s*\{/g, '{');
  const countWords = (text: string): number =>
    [...tokenizer(stripTypes(text, false, filePath), { ecmaVersion: 'latest' })].filter(
      ({ type }) => !['{', '}', ';'].includes(type.label),
    ).length;
  return asBlocks !== source && countWords(asBlocks) > countWords(source);
}
