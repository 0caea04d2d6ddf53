import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Each folder of src imports only those before it. src/index.ts stands between the two lists. The executor
// loads network/, packages/ and session/ with import(), on first use.
const CORE = [
  'base',
  'files',
  'state',
  'tool',
  'sandbox',
  'languages',
  'cell',
  'workspace',
  'network',
  'packages',
  'executor',
  'session',
];
const PARTS = ['skills', 'toolset', 'ai', 'mcp', 'harness', 'gate', 'suite', 'cli'];
/** What an optional part may import of the core, besides src/index.ts. */
const OPEN_TO_PARTS = [
  'base/',
  'files/',
  'tool/',
  'languages/typescript/',
  'languages/javascript/runner/memory-usage.js',
  'workspace/open-tree.js',
  'workspace/grants/reach.js',
];

const noMock = {
  regex: '(^|/)(testing|mock-adapter)(\\.js)?$',
  message: 'MockAdapter is for tests, which import it from suite/testing.',
};

/** For the files of a folder that lie `depth` folders below src, whose imports climb that far to leave it. */
function listOrderPatterns(folder, depth) {
  const up = `^${'\\.\\./'.repeat(depth) || '\\./'}`;
  const all = [...CORE, 'index.js', ...PARTS];
  const later = all.slice(all.indexOf(folder) + 1);
  const order = { regex: `${up}(${later.join('|')})(/|$)`, message: `${folder} imports only what comes before it.` };
  const onlyOpen = {
    regex: `${up}(?!${OPEN_TO_PARTS.join('|')})(${CORE.join('|')})/`,
    message: `An optional part reaches the core through index.js, ${OPEN_TO_PARTS.join(', ')}.`,
  };
  return [...(later.length > 0 ? [order] : []), ...(PARTS.includes(folder) ? [onlyOpen] : [])];
}

function forbid(files, ...patterns) {
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', 'src/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['step-definitions/**/*.ts'],
    extends: [typescript.configs.recommended],
  },
  {
    files: ['src/**/*.{ts,cts}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowBoolean: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-misused-spread': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
    },
  },
  { files: ['src/**/*.cts'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  [...CORE, ...PARTS].flatMap((folder) =>
    [1, 2, 3, 4].map((depth) =>
      forbid(`src/${folder}/${'*/'.repeat(depth - 1)}*.{ts,cts}`, ...listOrderPatterns(folder, depth), noMock),
    ),
  ),
  forbid('src/index.ts', ...listOrderPatterns('index.js', 0), noMock),
  forbid('src/suite/testing.ts', ...listOrderPatterns('suite', 1)),
);
