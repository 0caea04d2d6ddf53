import { decodeText } from '../../files/decode-text.js';
import { MIB, readLimitedFile } from '../read-file.js';
import { findLanguageOfName, findLanguageOfShebang, type Language } from './languages.js';

/** The executor runs no larger script. */
const MAX_BYTES = 4 * MIB;

export async function readScript(file: string): Promise<{ text: string; language?: Language }> {
  const { text } = decodeText(await readLimitedFile(file, MAX_BYTES));
  return { text, language: findLanguageOfName(file) ?? findLanguageOfShebang(text) };
}
