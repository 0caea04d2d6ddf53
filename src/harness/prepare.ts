import type { ModelMessage } from 'ai';
import { completeHistory } from './history.js';
import { hashJson } from './json.js';
import type { TurnSettings } from './options.js';

export interface Prompt {
  system: string;
  /** The history and the user's message. The turn adds to it. */
  messages: ModelMessage[];
  hash: string;
}

const DEFAULT_SYSTEM = 'You are a helpful assistant. Call a tool when it helps, and answer as soon as you can.';

export function preparePrompt({ system = DEFAULT_SYSTEM, memory, skill, history, message }: TurnSettings): Prompt {
  // One system message, since some servers take no second one.
  const sections = [
    system,
    memory?.trim() && `# Memory\n\n${memory}`,
    skill?.instructions.trim() && `# Skill: ${skill.name}\n\n${skill.instructions}`,
  ];
  const prompt = {
    system: sections.filter((section) => section?.trim()).join('\n\n'),
    messages: completeHistory([...history, { role: 'user', content: message }]),
  };
  return { ...prompt, hash: hashJson(prompt) };
}
