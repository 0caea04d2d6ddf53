import type { ToolError } from './errors.js';

export type Remedy = NonNullable<ToolError['remedy']>;
export type Advice = Required<Pick<ToolError, 'hint' | 'remedy'>>;

/** For a hint with a step that only the host can take. `change` says what to do with the remedy's option. */
export function advise(remedy: Remedy, change?: string): Advice {
  return { hint: joinSteps(remedy.tool, remedy.host, change), remedy };
}

/** A step is a sentence, or a clause with no full stop that offers another way than the sentence before it. */
export function joinSteps(...steps: (string | undefined)[]): string {
  return steps.reduce<string>((text, step) => {
    if (!step) return text;
    if (step.endsWith('.')) return `${text} ${step}`.trim();
    return text ? `${text.slice(0, -1)}, or ${step}.` : `${step.charAt(0).toUpperCase()}${step.slice(1)}.`;
  }, '');
}
