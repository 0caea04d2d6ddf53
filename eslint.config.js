import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const PARTS = 'skills|ai|mcp|harness|gate|suite|cli';
const noParts = { regex: `^(\\.\\.?/)+(${PARTS})/`, message: 'The core never imports an optional part.' };
const noExecutor = {
  regex: '^(\\.\\./)+(executor/|index\\.js)',
  message: 'The executor imports the other core folders, never the reverse.',
};
const onlyPublic = {
  regex: '^(\\.\\./)+(tool|executor|sandbox|languages|generated|workspace(?!/scanner\\.js$))/',
  message: 'An optional part reaches the core through src/index.ts and workspace/scanner.ts.',
};
const noMock = {
  regex: '(^|/)(testing|mock-adapter)(\\.js)?$',
  message: 'MockAdapter is for tests, which import it from suite/testing.',
};

function forbid(files, ...patterns) {
  return { files, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', 'src/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['step-definitions/**/*.ts'],
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  {
    files: ['src/**/*.{ts,cts}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowBoolean: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-misused-spread': 'off',
    },
  },
  { files: ['src/**/*.cts'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  forbid(['src/**'], noMock),
  forbid(['src/index.ts', 'src/executor/**'], noParts, noMock),
  forbid(['src/{tool,sandbox,languages,workspace}/**'], noParts, noExecutor, noMock),
  forbid([`src/{${PARTS.replaceAll('|', ',')}}/**`], onlyPublic, noMock),
  forbid(['src/suite/testing.ts'], onlyPublic),
);
