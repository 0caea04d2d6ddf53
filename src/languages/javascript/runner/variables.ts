// A session's top-level variables, each declared once as a script's `let`.
import { runInThisContext } from 'node:vm';
import { listModuleValues, MODULE_NAMES, type Scope } from './scope.js';

type Replace = (last: unknown, next: unknown) => void;

export const declared = new Set<string>();
export const given = new Set([...Object.getOwnPropertyNames(globalThis), ...MODULE_NAMES]);
/** Those of `MODULE_NAMES` that have been declared, with the value that we last gave them. */
const lent = new Map<string, { replace: Replace; value?: unknown }>();

/** Until the code sets a variable, which it may fail before, that is what its name would mean without it. */
export function declare(variables: Map<string, string>, scope: Scope): void {
  for (const [name, variable] of variables) {
    if (declared.has(name)) continue;
    const source = `let ${variable}; (function () { if (${variable} === arguments[0]) ${variable} = arguments[1]; })`;
    const replace = runInThisContext(source) as Replace;
    if (MODULE_NAMES.includes(name)) lent.set(name, { replace });
    else replace(undefined, Reflect.get(globalThis, name));
    declared.add(name);
  }
  for (const [name, loan] of lent) {
    const value = listModuleValues(scope)[MODULE_NAMES.indexOf(name)];
    loan.replace(loan.value, value);
    loan.value = value;
  }
}
