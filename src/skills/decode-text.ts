import { isUtf8 } from 'node:buffer';

export interface DecodedText {
  /** Without a byte order mark, and with "\n" between lines. */
  text: string;
  encoding: 'UTF-8' | 'UTF-8 with a BOM' | 'UTF-16' | 'UTF-32' | 'Windows-1252';
}

/** Reads text as editors and shells save it. Bytes that are no form of Unicode are taken as Windows-1252. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const { text, encoding } = decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  return { text: text.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n'), encoding };
}

/** What Windows-1252 has where Latin-1 has control codes. Some versions of Node decode the one as the other. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

function decode(bytes: Buffer): DecodedText {
  // Without a mark, the zero bytes around a first character that is ASCII give the encoding away, as in YAML itself.
  const start = bytes.toString('hex', 0, 4);
  if (/^(fffe|..00)0000/.test(start)) return decodeUtf32(bytes, (at) => bytes.readUInt32LE(at));
  if (/^0000(feff|00..)/.test(start)) return decodeUtf32(bytes, (at) => bytes.readUInt32BE(at));
  if (/^(fffe|..00)/.test(start)) return { text: bytes.toString('utf16le'), encoding: 'UTF-16' };
  if (/^(feff|00..)/.test(start)) {
    const swapped = Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16();
    return { text: swapped.toString('utf16le'), encoding: 'UTF-16' };
  }
  if (start.startsWith('efbbbf')) return { text: bytes.toString(), encoding: 'UTF-8 with a BOM' };
  if (isUtf8(bytes)) return { text: bytes.toString(), encoding: 'UTF-8' };
  const text = bytes
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
  return { text, encoding: 'Windows-1252' };
}

function decodeUtf32(bytes: Buffer, read: (at: number) => number): DecodedText {
  const points = Array.from({ length: bytes.length >> 2 }, (_, index) => read(index * 4));
  const text = points.map((point) => String.fromCodePoint(point > 0x10ffff ? 0xfffd : point)).join('');
  return { text, encoding: 'UTF-32' };
}
