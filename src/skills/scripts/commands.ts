const MAX_LINE_CHARACTERS = 2000;
const MAX_LEVELS = 16;
/** An interpreter or the verb, then at most some options and their values. */
const RUNNER =
  /(?:^|[^\w.-])(?:python[\d.]*|node|bun|tsx|ts-node|bash|sh|run|execute)[\s:*`"']+(?:--?[\w-]+(?:[= ]\S+)? +){0,4}["']?$/i;
const LINE_START = /^\s*(?:\$ )?(?:\w+=\S* +){0,4}["']?$|(?:\||&&) +["']?$/;
/** How instructions name a skill's folder: `.`, `{baseDir}`, `$SKILL_DIR`, `<skill>`, `~/.agents/skills/pdf`, `/opt/x`. */
const OWN_FOLDER = /(?:^\.|^\/.*|[}>]|\$\w+|skills?[\w-]*(?:\/[^/]+)?)$/i;

/** The files of a skill that its instructions say to run, as against those that they say to read or to copy. */
export function findCommands(instructions: string, skillName: string, files: string[]): string[] {
  const known = new Set(files);
  const found = new Set<string>();
  for (const whole of instructions.split('\n')) {
    const line = whole.slice(0, MAX_LINE_CHARACTERS);
    for (const { 0: word, index } of line.matchAll(/[^\s`"'()[\]*,;:|&]+/g)) {
      const written = word.replace(/\.$/, '');
      const path = resolveWord(written, skillName, known);
      if (path === undefined) continue;
      const before = line.slice(Math.max(0, index - 200), index);
      const hasArguments = before.endsWith('`') && line[index + word.length] === ' ';
      const startsCommand = path !== written && (LINE_START.test(before) || hasArguments);
      if (startsCommand || RUNNER.test(before)) found.add(path);
    }
  }
  return [...found].sort();
}

function resolveWord(word: string, skillName: string, known: Set<string>): string | undefined {
  const steps = word.split('/');
  for (let start = Math.max(0, steps.length - MAX_LEVELS); start < steps.length; start++) {
    const path = steps.slice(start).join('/');
    if (!known.has(path)) continue;
    if (start === 0 || steps[start - 1] === skillName || OWN_FOLDER.test(steps.slice(0, start).join('/').slice(-200)))
      return path;
  }
  return undefined;
}
