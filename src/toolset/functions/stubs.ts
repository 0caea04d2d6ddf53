import type { LanguageName } from '../../tool/inline-tool.js';
import { followReference, type JsonSchema } from '../schema-parts.js';
import { makeIdentifier } from './identifiers.js';
import { MCP_RESULT } from './mcp-result.js';
import { listNotes } from './notes.js';
import { type Field, isScalar, listFields, type Notation, writeType } from './type-text.js';

/** From here on, a client that cuts descriptions might hide some of the functions, so their names come first. */
const LONG_CHARS = 1000;

export interface Signature {
  name: string;
  description?: string;
  input?: JsonSchema;
  output?: JsonSchema;
  isOfMcp: boolean;
}

/** The part of `run_code`'s description that is about the host's functions. What each is for is said once. */
export function writeStubs(functions: Signature[], languages: LanguageName[]): string {
  if (functions.length === 0) return '';
  const [hasPython, hasNode] = [languages.includes('python'), languages.includes('javascript')];
  const block = (sign: (each: Signature) => string, indent: string, mark?: string): string =>
    functions
      .flatMap((each) => [
        ...(mark ? listNotes(each.description, each.input, each.output).map((note) => `${mark} ${note}`) : []),
        sign(each),
      ])
      .map((line) => indent + line)
      .join('\n');
  const stubs = [
    hasPython &&
      `\`\`\`python\nclass host:\n${block((each) => `${writePythonSignature(each)}: ...`, '    ', '#')}\n\`\`\``,
    hasNode &&
      `\`\`\`typescript\ndeclare const host: {\n${block(writeTypeScriptSignature, '  ', hasPython ? undefined : '//')}\n};\n\`\`\``,
  ].filter(Boolean);
  const names = stubs.join().length > LONG_CHARS ? `: ${functions.map(({ name }) => name).join(', ')}` : '';
  const opening = [
    `Code can call these functions of the global \`host\`, which needs no import${names}. Do a whole task in one program, and give back only what you need.`,
    'They are not tools, and one that fails throws a HostError.',
    hasPython &&
      'In Python they return plain dicts and lists; to run many side by side, import asyncio and `await asyncio.gather(host.aio.NAME(…), …)`.',
    functions.some(givesMcpResult) && MCP_RESULT,
  ];
  return [opening.filter(Boolean).join(' '), ...stubs].join('\n');
}

export function writePythonSignature(signature: Signature): string {
  const { name, input } = signature;
  const type = (schema: JsonSchema = {}, root = schema): string => writeType(schema, root, PYTHON);
  const fields = input && listKeywords(input);
  const spell = ({ name: key, schema, isRequired }: Field): string => {
    const usual = isScalar(schema.default) ? spellForPython(schema.default) : '...';
    return `${key}: ${type(schema, input)}${isRequired ? '' : ` = ${usual}`}`;
  };
  const parameters = fields ? fields.map(spell) : [`input: ${type(input)}`, '/'];
  return `def ${name}(${[...(fields?.length ? ['*'] : []), ...parameters].join(', ')}) -> ${writeResultType(signature, PYTHON)}`;
}

function writeTypeScriptSignature(signature: Signature): string {
  const { name, input } = signature;
  const type = (schema: JsonSchema = {}): string => writeType(schema, schema, TYPESCRIPT);
  const parameter = input && listKeywords(input)?.length === 0 ? '' : `input: ${type(input)}`;
  // A method of this name would read as a constructor.
  return `${name === 'new' ? '"new"' : name}(${parameter}): Promise<${writeResultType(signature, TYPESCRIPT)}>;`;
}

function writeResultType(signature: Signature, notation: Notation): string {
  const { output = {} } = signature;
  return givesMcpResult(signature) ? 'McpResult' : writeType(output, output, notation);
}

function givesMcpResult({ isOfMcp, output }: Signature): boolean {
  return isOfMcp && !output;
}

/** Undefined unless the input is an object whose fields Python can pass as keywords. */
function listKeywords(input: JsonSchema): Field[] | undefined {
  const top = followReference(input, input);
  const fields = listFields(top, input);
  const isEmpty =
    top.type === 'object' && top.properties !== undefined && !top.additionalProperties && !top.anyOf && !top.oneOf;
  const fits = fields.length > 0 ? fields.every(({ name }) => makeIdentifier(name) === name) : isEmpty;
  return fits ? fields : undefined;
}

function quote(value: unknown): string {
  return JSON.stringify(value).replace(/[\u2028\u2029]/g, (each) => `\\u${each.charCodeAt(0).toString(16)}`);
}

function spellForPython(value: unknown): string {
  return value === null ? 'None' : value === true ? 'True' : value === false ? 'False' : quote(value);
}

const PYTHON: Notation = {
  any: 'Any',
  scalars: { string: 'str', integer: 'int', number: 'float', boolean: 'bool', null: 'None' },
  literals: (values) => `Literal[${values.map(spellForPython).join(', ')}]`,
  list: (item) => `list[${item}]`,
  tuple: (items) => `tuple[${items.join(', ')}]`,
  map: (value) => `dict[str, ${value}]`,
  record: (fields) =>
    `{${fields.map(({ name, type, isRequired }) => `${quote(name)}: ${isRequired ? type : `NotRequired[${type}]`}`).join(', ')}}`,
};

const TYPESCRIPT: Notation = {
  any: 'any',
  scalars: { string: 'string', integer: 'number', number: 'number', boolean: 'boolean', null: 'null' },
  literals: (values) => values.map(quote).join(' | '),
  list: (item) => (/^(\w+|\{[^{}]*\})(\[\])*$/.test(item) ? `${item}[]` : `Array<${item}>`),
  tuple: (items) => `[${items.join(', ')}]`,
  map: (value) => `Record<string, ${value}>`,
  record: (fields) =>
    `{ ${fields.map(({ name, type, isRequired }) => `${/^[A-Za-z_]\w*$/.test(name) ? name : quote(name)}${isRequired ? '' : '?'}: ${type}`).join('; ')} }`,
};
