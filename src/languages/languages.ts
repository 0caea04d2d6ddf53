import type { LanguageName } from '../tool/inline-tool.js';
import { bash } from './bash/bash.js';
import { javascript } from './javascript/javascript.js';
import type { Language } from './language.js';
import { python } from './python/python.js';

export const LANGUAGES: Record<LanguageName, Language> = {
  python,
  javascript,
  typescript: { ...javascript, codeFile: 'tool.ts' },
  bash,
};
