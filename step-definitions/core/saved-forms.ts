import { defineChoice } from '../support/parameters.js';

const withCrlf = (text: string) => text.replaceAll('\n', '\r\n');

/** What editors, exporters and chats do to a text. */
defineChoice<(text: string) => string | Buffer>('savedForm', {
  unchanged: (text) => text,
  'with a BOM': (text) => `\uFEFF${text}`,
  'with a BOM and CRLF': (text) => `\uFEFF${withCrlf(text)}`,
  'with CRLF': withCrlf,
  'with CRLF after line 1': (text) => withCrlf(text).replace('\r', ''),
  'with CRLF converted twice': (text) => withCrlf(withCrlf(text)),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'as UTF-16': (text) => Buffer.from(`\uFEFF${withCrlf(text)}`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'as UTF-16 without a BOM': (text) => Buffer.from(text, 'utf16le'),
  'as UTF-32': (text) => Buffer.from(Uint32Array.from(`\uFEFF${text}`, (char) => char.codePointAt(0)!).buffer),
  'as Windows-1252': (text) => Buffer.from(text.replace('–', '\x96'), 'latin1'),
  'with blank lines on top': (text) => `\n  \n${text}`,
  'with spaces after each ---': (text) => text.replaceAll('---', '---  '),
  'in a Markdown fence': (text) => `\`\`\`yaml\n${text}\n\`\`\`\n`,
  'with yes and no': (text) => text.replace('writes: true', 'writes: yes').replace('writes: false', 'writes: No'),
  'with camelCase keys': (text) => text.replace(/_(tools|schema)/g, (_, word) => word[0].toUpperCase() + word.slice(1)),
  'with a comment': (text) => `// Exported\n${text}`,
});
