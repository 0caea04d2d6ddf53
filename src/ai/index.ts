export { toAiTools } from './to-ai-tools.js';
export type { Toolset } from '../toolset/options.js';
