/** Each key as it is known here, with the other spellings that mean the same. Case, "_" and "-" never count. */
export type Keys<Key extends string> = Record<Key, string[]>;

export const CAPABILITY_KEYS = { writes: [], network: [] } satisfies Keys<string>;

/** What a skill may say for all of its tools, and each tool for itself. */
const SETTING_KEYS = { ...CAPABILITY_KEYS, capabilities: ['capability'], timeout: [], limits: [], root: [] };

export const SKILL_KEYS = { ...SETTING_KEYS, inline_tools: [], anonymous_tools: [] } satisfies Keys<string>;

export const TOOL_KEYS = {
  ...SETTING_KEYS,
  ...{ name: [], description: [], source: [], language: [], code: [], script: [], entry: [] },
  ...{ input_schema: ['parameters'], output_schema: [] },
} satisfies Keys<string>;

export const LIMIT_KEYS = {
  timeoutMs: [],
  maxOutputBytes: [],
  maxMemoryBytes: [],
  maxProcesses: [],
  maxWriteBytes: [],
};

/** Words that no typing slip explains, but that were surely meant to say the same. */
const LOOKALIKES: [RegExp, string][] = [
  [/^(readonly|writ(e?able|ing)|(allow|can|needs?|no)writes?|writeaccess)$|\bwrites?\b/, 'writes'],
  [/^(net|internet|networking|offline|(allow|needs?|no)net(work)?|networkaccess)$|\bnetwork\b/, 'network'],
  [/^(timeout(ms|s|secs?|seconds)|maxruntime(seconds)?|timelimit)$/, 'timeout'],
];

/** Says which known key was written, or which one was probably meant. */
export function findKey<Key extends string>(
  written: string,
  keys: Keys<Key>,
): { key: Key; isExact: boolean } | undefined {
  const word = flatten(written);
  const spellings = (Object.keys(keys) as Key[]).flatMap((key) =>
    [key, ...keys[key]].map((each) => ({ key, word: flatten(each) })),
  );
  const exact = spellings.find((each) => each.word === word);
  if (exact) return { key: exact.key, isExact: true };
  const lookalike = LOOKALIKES.find(([pattern]) => pattern.test(word))?.[1];
  const near = spellings.find(
    (each) => each.key === lookalike || isSlip(word, each.word, each.word.length > 8 ? 2 : 1),
  );
  return near && { key: near.key, isExact: false };
}

export function flatten(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

/** Whether so few letters added, dropped, changed or swapped turn one word into the other. */
function isSlip(left: string, right: string, edits: number): boolean {
  if (left === right) return true;
  if (edits === 0 || Math.abs(left.length - right.length) > edits) return false;
  if (left[0] === right[0]) return isSlip(left.slice(1), right.slice(1), edits);
  const isSwap = left[0] === right[1] && left[1] === right[0];
  return [[1, 0], [0, 1], isSwap ? [2, 2] : [1, 1]].some(([a, b]) => isSlip(left.slice(a), right.slice(b), edits - 1));
}
