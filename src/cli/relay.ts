import { escapeText } from '../base/escape.js';

/** Shows a tool's output as it comes. A pipe gets it unchanged; a terminal gets nothing that could steer it. */
export class Relay {
  private readonly isMidLine = { stdout: false, stderr: false };

  readonly write = (text: string, name: 'stdout' | 'stderr'): void => {
    const stream = process[name];
    // A carriage return stays, for progress bars: it reaches no further back than the tool's own line.
    stream.write(stream.isTTY ? text.split('\r').map(escapeText).join('\r') : text);
    if (text) this.isMidLine[name] = !text.endsWith('\n');
  };

  /** Call this before writing a line of our own to a stream. */
  endLine(name: 'stdout' | 'stderr'): void {
    for (const each of ['stdout', 'stderr'] as const) {
      if (!this.isMidLine[each] || !(each === name || process[each].isTTY)) continue;
      process[each].write('\n');
      this.isMidLine[each] = false;
    }
  }
}
