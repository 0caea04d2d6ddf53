const OPENING = /^# \/\/\/ script[ \t]*$/;
const CLOSING = /^# \/\/\/[ \t]*$/;

/**
 * The `dependencies` of a Python script's PEP 723 block, as written. Undefined if it has no block. Throws an error that
 * completes "The PEP 723 block …" if the block cannot be read.
 */
export async function readScriptRequirements(source: string): Promise<string[] | undefined> {
  const block = source.includes('# /// script') ? findBlock(source) : undefined;
  if (block === undefined) return undefined;
  const { parse } = await import('smol-toml');
  let metadata: { dependencies?: unknown; tool?: { uv?: { sources?: object } } };
  try {
    metadata = parse(block);
  } catch (error) {
    throw new Error(`is not TOML (${(error as Error).message.split('\n')[0] ?? ''})`, { cause: error });
  }
  const { dependencies = [], tool } = metadata;
  // The index may well have a stranger's package of that name.
  if (Object.keys(tool?.uv?.sources ?? {}).length > 0)
    throw new Error('takes packages from [tool.uv.sources], and only the index can be used');
  if (Array.isArray(dependencies) && dependencies.every((each) => typeof each === 'string')) return dependencies;
  throw new Error('has "dependencies" that are not a list of strings');
}

/** It runs to the last closing line among the comments that follow its opening. One that is never closed is no block. */
function findBlock(source: string): string | undefined {
  const lines = source.replace(/^\uFEFF/, '').split(/\r{0,2}\n|\r/);
  const start = lines.findIndex((line) => OPENING.test(line));
  if (start < 0) return undefined;
  const rest = lines.slice(start + 1);
  const stop = rest.findIndex((line) => !/^#( |$)/.test(line));
  const comments = stop < 0 ? rest : rest.slice(0, stop);
  const end = comments.findLastIndex((line) => CLOSING.test(line));
  const text = comments.slice(0, end).map((line) => line.slice(2));
  return end < 0 ? undefined : text.join('\n');
}
