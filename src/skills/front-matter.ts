import { blankFence } from './loose-text.js';
import { refuseFile } from './read-file.js';

export interface MarkdownParts {
  head: string;
  /** The line of the file on which `head` starts. */
  firstLine: number;
  body: string;
  warnings: string[];
}

export function splitFrontMatter(text: string, file: string): MarkdownParts {
  const lines = blankFence(text).split('\n');
  const start = lines.findIndex((line) => line.trim() !== '');
  if (!/^\s*-{3,}\s*(ya?ml\s*)?$/.test(lines[start] ?? '')) {
    const cure = 'Start the file with a line of "---", then "name:" and "description:", then "---" again.';
    throw refuseFile(file, `The front matter is missing. ${cure}`, Math.max(start, 0) + 1);
  }
  // An indented "---" belongs to a block of code or text, unless the opening one was indented just as far.
  const closing = new RegExp(`^\\s{0,${(lines[start] ?? '').indexOf('-')}}(-{3,}|\\.{3})\\s*$`);
  const end = lines.findIndex((line, index) => index > start && closing.test(line));
  if (end < 0) throw refuseFile(file, 'The front matter never ends. Close it with a line of "---".', start + 1);
  return {
    head: `${lines.slice(start + 1, end).join('\n')}\n`,
    firstLine: start + 2,
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
    warnings: start > 0 ? [`${file}:1: The front matter should start on the first line. Remove what is above it.`] : [],
  };
}
