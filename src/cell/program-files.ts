import fs from 'node:fs';
import { NODE_CHILD } from '../generated/node-child.js';
import { PYTHON_RUNNER } from '../generated/python-runner.js';

const MAX_SETTINGS_BYTES = 64 * 1024;
/** Git's settings that shape what it makes. Any other may hold a credential, or name a file that a tool cannot read. */
const GIT_KEYS: Partial<Record<string, RegExp>> = {
  user: /^(name|email)\s*=/i,
  init: /^defaultBranch\s*=/i,
  core: /^(autocrlf|eol)\s*=/i,
};

let programFiles: Record<string, string> | undefined;

/**
 * Files that make up for what programs miss in a cell, by their names in the runtime folder. `buildEnvironment` points
 * the programs at them. The system's settings are read once.
 */
export function listProgramFiles(): Record<string, string> {
  if (programFiles) return programFiles;
  const git = filterGitSettings(readPublic('/etc/gitconfig'));
  const mavenLog = readPublic('/etc/maven/logging/simplelogger.properties');
  const forChildren = Object.entries(PYTHON_RUNNER).filter(([name]) =>
    /\/(sitecustomize|semaphores|descriptors|workers|packages)\.py$/.test(name),
  );
  return (programFiles = {
    'bin/python': '#!/bin/sh\nexec python3 "$@"\n',
    empty: '',
    ...Object.fromEntries(forChildren),
    ...NODE_CHILD,
    ...(git && { gitconfig: git }),
    ...(mavenLog && { 'maven/logging/simplelogger.properties': mavenLog }),
  });
}

function readPublic(file: string): string {
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  return stats?.isFile() && stats.mode & 0o004 && stats.size <= MAX_SETTINGS_BYTES ? fs.readFileSync(file, 'utf8') : '';
}

/** Only plain values pass, so nothing in a comment or on a continued line comes along. */
function filterGitSettings(text: string): string {
  let [section, kept] = ['', ''];
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line.startsWith('[')) section = /^\[(user|init|core)\]$/i.exec(line)?.[1]?.toLowerCase() ?? '';
    else if (GIT_KEYS[section]?.test(line) && !/[#;\\]/.test(line)) kept += `[${section}]\n${line}\n`;
  }
  return kept;
}
