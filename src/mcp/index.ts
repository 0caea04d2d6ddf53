export type { Toolset } from '../ai/toolset.js';
export { registerTools } from './register-tools.js';
