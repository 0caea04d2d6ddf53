const CODES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

/** Colours text only where it goes to a terminal, and not under `NO_COLOR` or `TERM=dumb`. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  if (!hasColour(stream)) return (_, text) => text;
  return (colour, text) => `\x1b[${CODES[colour].join(`m${text}\x1b[`)}m`;
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}
