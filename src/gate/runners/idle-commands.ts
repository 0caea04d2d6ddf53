import { basename } from 'node:path/posix';
import { folderOf, isTestData } from '../project/conventions.js';
import type { Project } from '../project/project.js';
import { readDeclarations } from './node-package.js';
import { coversAny } from './node-places.js';

/** These test nothing, or start tests that the gate finds by itself. */
const HARMLESS = /^(echo|exit|true|(python3? -m )?(pytest|unittest)|(go|cargo) test)( |$)/;

/** Warns of the commands under each `test` script that none of `files` stands for. */
export async function noteIdleCommands(project: Project, files: string[]): Promise<string[]> {
  const notes = [];
  for (const manifest of project.files.filter((path) => basename(path) === 'package.json' && !isTestData(path))) {
    const idle = [];
    for (const { words, choice } of (await readDeclarations(project, folderOf(manifest))).own) {
      const text = words.join(' ');
      if (!HARMLESS.test(text) && !(choice && (await coversAny(project, choice, files)))) idle.push(text);
    }
    if (idle.length === 0) continue;
    const commands = idle.slice(0, 10).join('; ');
    notes.push(
      `No test file was taken from these commands of the test script in ${manifest}, and they were not run: ${commands}`,
    );
  }
  return notes;
}
