export type { Toolset } from '../toolset/toolset.js';
export { registerTools } from './register-tools.js';
