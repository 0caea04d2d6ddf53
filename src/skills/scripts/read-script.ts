import { decodeText } from '../decode-text.js';
import { MIB, readLimitedFile } from '../read-file.js';
import { findLanguageOfName, findLanguageOfShebang, type Language } from './languages.js';

/** The executor runs no larger script. */
const MOST_BYTES = 4 * MIB;

export async function readScript(file: string): Promise<{ text: string; language?: Language }> {
  const { text } = decodeText(await readLimitedFile(file, MOST_BYTES));
  return { text, language: findLanguageOfName(file) ?? findLanguageOfShebang(text) };
}
