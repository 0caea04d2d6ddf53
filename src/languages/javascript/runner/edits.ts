import { type AnyNode, parse, type Token } from 'acorn';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function parseBody(source: string, onToken?: Token[]): AnyNode[] {
  const lenience = {
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
  };
  return parse(source, { ecmaVersion: 'latest', onToken, ...lenience }).body;
}

/** No line moves. Edits that start at one place keep their order. */
export function applyEdits(source: string, edits: Edit[]): string {
  let text = '';
  let done = 0;
  for (const edit of edits.toSorted((left, right) => left.start - right.start)) {
    text += source.slice(done, edit.start) + edit.text + source.slice(edit.start, edit.end).replace(/[^\n]/g, '');
    done = edit.end;
  }
  return text + source.slice(done);
}

export function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function listChildren(node: AnyNode): AnyNode[] {
  const fields = Object.values(node).flat() as (Partial<AnyNode> | null)[];
  return fields.filter((each): each is AnyNode => typeof each?.type === 'string');
}
