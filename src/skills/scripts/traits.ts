/** What a source file shows of its purpose. */
export interface Traits {
  /** It asks whether it was started as a program, and does something if so. */
  isMain: boolean;
  /** Running it does more than define things. */
  acts: boolean;
  /** The names, without folder or extension, of the files that it may load; or as `folder/name`. */
  imports: string[];
}

export function inspectJavaScript(source: string): Traits {
  const bare = source.replace(/^[ \t]*\/\*[^]*?(\*\/|$(?![^]))|^[ \t]*\/\/.*/gm, '');
  const exports = /^export\b|\bmodule\.exports\b|^exports\./m.test(bare);
  const definitions =
    /^(import|export|const|let|var|(async )?function|(abstract )?class|type|interface|enum|declare|module\.exports|exports)\b/;
  // Prose in a template literal starts at the margin too, but seldom looks like a call.
  const isAction = (line: string): boolean =>
    /^(await |void |try\b|for ?\(|\(async|\(\(|\(function|[\w$.]+\()/.test(line) && !definitions.test(line);
  return {
    isMain:
      /require\.main ?===? ?module|module ?===? ?require\.main|import\.meta\.main\b/.test(bare) ||
      (bare.includes('import.meta.url') && bare.includes('process.argv[1]')),
    acts: exports ? bare.split('\n').some(isAction) : bare.trim() !== '',
    imports: [...bare.matchAll(/\b(?:from|import|require) ?\(? ?["'](\.[^"'\n]{0,300})["']/g)].map(([, path]) =>
      toStem(path),
    ),
  };
}

export function inspectBash(source: string): Traits {
  const lines = source.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const definition =
    /^(\s|[{}]|function |[\w:.-]+ ?\(\)|(export|readonly|declare|local|set|shopt|source|\.) |\w+=\S*$|\w+=["'($])/;
  // A command behind a quoted variable, or a group whose output is redirected.
  const command = /^\w+=("[^"(]*"|'[^']*') +[\w./]|^(\{.*)?\} *\d?[>|]/;
  return {
    isMain: lines.some((line) => /^(if|\[)/.test(line) && line.includes('BASH_SOURCE') && /\$\{?0/.test(line)),
    acts: lines.some((line) => !definition.test(line) || command.test(line)),
    imports: lines.flatMap((line) => (/^\s*(source|\.) /.test(line) ? line.split(/[\s"';]+/).map(toStem) : [])),
  };
}

function toStem(path = ''): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.\w+$/, '');
}
