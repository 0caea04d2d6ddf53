export { MockAdapter } from './mock-adapter.js';
