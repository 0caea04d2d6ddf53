import { styleText } from 'node:util';

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (colour: Colour, text: string) => string;

/** Colours text only where it goes to a terminal, and not under `NO_COLOR` or `TERM=dumb`. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  if (!hasColour(stream)) return (_, text) => text;
  return (colour, text) => styleText(colour, text, { validateStream: false });
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}
