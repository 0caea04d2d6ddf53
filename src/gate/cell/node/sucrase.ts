export { tokenizer } from 'acorn';
export { losesCode, stripTypes } from '../../../languages/typescript/strip-types.js';
