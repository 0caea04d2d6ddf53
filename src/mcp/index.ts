export type { Toolset } from '../toolset/options.js';
export { registerTools } from './register-tools.js';
