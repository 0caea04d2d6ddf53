export { tokenizer } from 'acorn';
export { transform } from 'sucrase';
