import iconv from 'iconv-lite';
import { chardet } from 'jschardet';

export interface DecodedText {
  /** Without a byte order mark, and with "\n" between lines. */
  text: string;
  encoding: (typeof ENCODINGS)[keyof typeof ENCODINGS];
}

/** What the detector may answer, with the name that a user knows. */
const ENCODINGS = {
  ascii: 'UTF-8',
  'utf-8': 'UTF-8',
  'utf-8-sig': 'UTF-8 with a BOM',
  'utf-16': 'UTF-16',
  'utf-16-le': 'UTF-16',
  'utf-16-be': 'UTF-16',
  'utf-32': 'UTF-32',
  'utf-32-le': 'UTF-32',
  'utf-32-be': 'UTF-32',
  cp1252: 'Windows-1252',
} as const;

/** Reads text as editors and shells save it. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const found = chardet.detect(bytes, {
    includeEncodings: Object.keys(ENCODINGS),
    compatNames: false,
    maxBytes: bytes.length + 1,
  });
  // It names no encoding for what it takes to be binary.
  const encoding = ENCODINGS[(found.encoding ?? 'utf-8') as keyof typeof ENCODINGS];
  const text = iconv.decode(bytes, encoding.replace(' with a BOM', ''));
  return { text: text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n'), encoding };
}
