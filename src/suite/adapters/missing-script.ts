import fs from 'node:fs';
import { basename, resolve } from 'node:path';
import { quote } from '../excerpt.js';
import type { Evidence } from './host-adapter.js';

const SCRIPT = /^\.\.?\/|^[^-\s]\S*\.([cm]?[jt]s|py|sh|rb|pl|php)$/;
const COMPLAINT = /cannot find|can(no|')t open|no such file|not found/i;

/**
 * An interpreter without its script exits just as an agent that failed does. This cannot be told beforehand, since a
 * word that looks like a script may be a file for the agent to make.
 */
export function findMissingScript(
  command: string[],
  dir: string,
  { exitCode, stderr = '' }: Evidence,
): string | undefined {
  const script = command.find((word) => SCRIPT.test(word));
  if (exitCode === 0 || script === undefined || script.includes('{') || fs.existsSync(resolve(dir, script))) {
    return undefined;
  }
  if (!stderr.split('\n').some((line) => line.includes(basename(script)) && COMPLAINT.test(line))) return undefined;
  const cure = fs.existsSync(script) ? `It runs in the workspace, so write ${quote(`./${script}`)}` : 'Check the path';
  return `The agent's command cannot find ${quote(script)}. ${cure}.`;
}
