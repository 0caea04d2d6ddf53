// validateTool is synchronous and Ajv is slow to load. A plain require() in a CommonJS file is the one form that is
// lazy, synchronous and still seen by bundlers.
import type { Ajv } from 'ajv';

export = function loadAjv(draft: '07' | '2020'): typeof Ajv {
  return (draft === '07' ? require('ajv') : require('ajv/dist/2020.js')) as typeof Ajv;
};
