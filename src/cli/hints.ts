/** The library's cures name its own options. Someone at a prompt needs the command's. */
const REWORDINGS: [RegExp, string][] = [
  [/open the context with writable: true/g, 'add --write'],
  [/open the context with network: true/g, 'add --network'],
  [/the skill context is read-only/g, 'the directory is read-only'],
  [/the skill context has no network/g, 'the network is off'],
  [/raise limits\.timeoutMs/g, 'raise --timeout'],
  [/, or raise limits\.\w+/g, ''],
  [/as interpreters\.python/g, 'with --python'],
  [/, or give its path as interpreters\.\w+/g, ''],
  [/To read another folder, add it to readPaths/g, 'Copy what the tool needs into --dir'],
  [/ For code that you trust, isolation: 'none' runs it unprotected\./g, ' "inline-tool doctor" shows more.'],
  [/ Raise keepHistory to keep more\./g, ''],
  [/ as sandboxDir/g, ' as --dir'],
];

export function nameOptions(text: string): string {
  return REWORDINGS.reduce((reworded, [pattern, words]) => reworded.replace(pattern, words), text);
}
