import { constants } from 'node:os';

/** Classic BPF: opcode, jump if true, jump if false, operand. */
type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

/** Instructions whose every path ends in a verdict, so blocks nest with no labels. */
export type Block = Instruction[];

const LOAD = 0x20;
const AND = 0x54;
const JUMP_IF_EQUAL = 0x15;
const JUMP_IF_ANY_BIT = 0x45;
const RETURN = 0x06;

/** Offsets into `struct seccomp_data`. An argument is read by its low half, which is all the kernel uses of these. */
export const NUMBER = 0;
export const ARCHITECTURE = 4;
export const argument = (index: number): number => 16 + 8 * index;

export const ALLOW: Block = [[RETURN, 0, 0, 0x7fff0000]];
export const ASK_TRACER: Block = [[RETURN, 0, 0, 0x7ff00000]];
export const ASK_LISTENER: Block = [[RETURN, 0, 0, 0x7fc00000]];
/** The call does nothing and reports success. */
export const SKIP: Block = [[RETURN, 0, 0, 0x00050000]];

export function fail(errno: keyof typeof constants.errno): Block {
  return [[RETURN, 0, 0, 0x00050000 + constants.errno[errno]]];
}

export function match(field: number, cases: [value: number, then: Block][], otherwise: Block, mask?: number): Block {
  return [
    [LOAD, 0, 0, field],
    ...(mask === undefined ? [] : [[AND, 0, 0, mask] as Instruction]),
    ...cases.flatMap(([value, then]): Block => [[JUMP_IF_EQUAL, 0, then.length, value], ...then]),
    ...otherwise,
  ];
}

export function matchAnyBit(field: number, bits: number, then: Block, otherwise: Block): Block {
  return [[LOAD, 0, 0, field], [JUMP_IF_ANY_BIT, 0, then.length, bits], ...then, ...otherwise];
}

/** Goes on to `rest` only if the field has this value. */
export function insistOn(field: number, value: number, otherwise: Block, rest: Block): Block {
  return [[LOAD, 0, 0, field], [JUMP_IF_EQUAL, otherwise.length, 0, value], ...otherwise, ...rest];
}

export function assemble(program: Block): Buffer {
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.writeUInt8(ifTrue, 8 * index + 2);
    bytes.writeUInt8(ifFalse, 8 * index + 3);
    bytes.writeUInt32LE(operand, 8 * index + 4);
  }
  return bytes;
}
