import { dirname, isAbsolute, join } from 'node:path';
import { quote } from '../sort-fields.js';
import type { Listed } from './listing.js';
import type { SkillFiles } from './skill-files.js';

/** Reads pip's format, with the files of the skill that it takes in by `-r`, each once. */
export async function readRequirementsTxt(
  path: string,
  files: SkillFiles,
  seen = new Set<string>(),
): Promise<Listed[]> {
  if (seen.has(path)) return [];
  seen.add(path);
  const parts: Listed[][] = [];
  for (const { text, line } of joinLines((await files.read(path)) ?? '')) {
    const place = files.placeOf(path, line);
    const other = /^(?:-r|--requirement\b=?) ?["']?([^"']+)/.exec(text)?.[1];
    if (other !== undefined) {
      const target = join(dirname(path), other.replaceAll('\\', '/'));
      if (!isAbsolute(other) && files.has(target)) parts.push(await readRequirementsTxt(target, files, seen));
      else files.warn(place, `${quote(other)} is no file of this skill, and is not read. Copy it in.`);
    } else if (text.startsWith('-')) {
      const option = quote(text.split(/[ =]/, 1)[0]);
      files.warn(place, `The option ${option} is left out: the host decides how to install. List packages by name.`);
    } else {
      parts.push([{ text: text.replace(/ --hash[= ]\S+/g, ''), place }]);
    }
  }
  return parts.flat();
}

/** Logical lines without their comments. As in pip, a backslash does not continue a comment. */
function joinLines(source: string): { text: string; line: number }[] {
  const lines: { text: string; line: number }[] = [];
  let isContinued = false;
  for (const [index, written] of source.split('\n').entries()) {
    const bare = written.replace(/(^|\s)#.*/s, '').trimEnd();
    const text = bare.replace(/\\$/, '');
    const last = lines.at(-1);
    if (isContinued && last) last.text += text;
    else lines.push({ text, line: index + 1 });
    isContinued = text !== bare;
  }
  return lines.map(({ text, line }) => ({ text: text.trim().replace(/\s+/g, ' '), line })).filter(({ text }) => text);
}
