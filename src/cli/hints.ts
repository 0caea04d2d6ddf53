import { joinSteps } from '../base/hints.js';
import type { ToolError } from '../index.js';

/** What someone at a prompt does in place of changing an option of the library's. */
const STEPS: Partial<Record<string, string>> = {
  writable: 'add --write',
  network: 'add --network',
  'install.allow': 'add --install',
  dependencies: 'Then add --install. For a package that nothing declares, add --with NAME.',
  'limits.timeoutMs': 'raise --timeout',
  'interpreters.python': 'give its path with --python',
  readPaths: 'Copy what the tool needs into --dir.',
  isolation: '"inline-tool doctor" shows more.',
};
const FLAGS = {
  timeoutMs: '--timeout',
  'interpreters.python': '--python',
  sandboxDir: '--dir',
  'network.allow': '--allow-host',
  'install.allow': '--install',
};

/** The hint of a failed call, with the command's options and none that it lacks. */
export function wordHint({ hint, remedy }: ToolError): string | undefined {
  if (remedy?.option === 'network.allow') return joinSteps(remedy.tool, `add --allow-host ${remedy.entry ?? ''}`);
  return remedy ? joinSteps(remedy.tool, remedy.host, STEPS[remedy.option ?? '']) : hint;
}

/** For texts that come in one piece. They may quote a tool or a path, so they get a note and are never reworded. */
export function noteFlags(texts: string[]): string[] {
  const unquoted = texts.map((text) => text.replace(/"[^"]*"/g, ''));
  return Object.entries(FLAGS)
    .filter(([option]) => unquoted.some((text) => text.includes(option)))
    .map(([option, flag]) => `On the command line, set ${option} with ${flag}.`);
}
