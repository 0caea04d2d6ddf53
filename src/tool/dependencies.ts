import { z } from 'zod';

/** Packages by name, with a range of versions if need be: `'tabulate>=0.9'`, `'zod@4'`. */
export interface Dependencies {
  python?: string[];
  node?: string[];
}

/** @internal */
export type PackageKind = keyof Dependencies;

/** @internal */
export const PACKAGE_KINDS = ['python', 'node'] as const;
/** @internal In one list. */
export const MAX_REQUIREMENTS = 500;
/** @internal What a grant may list. */
export const PACKAGE_GLOB = /^(?=.{1,300}$)(@[\w.*-]+\/)?[\w*][\w.*-]*$/;
const MAX_CHARS = 300;

const BOUND = String.raw`(?:===?|[~!<>]=|[<>]) *[\w.*+!-]+`;
const BOUNDS = `${BOUND}(?: *, *${BOUND})*(?: *,)?`;
// Neither form has room for a URL, a path, an option or an alias, which would install other than what was granted.
const FORMS: Record<PackageKind, RegExp> = {
  python: new RegExp(
    String.raw`^([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(?: *\[[\w ,.-]*\])?(?: *(?:${BOUNDS}|\( *${BOUNDS} *\)))?(?: *;[\w '"<>=!~().,*+-]+)?$`,
  ),
  node: /^((?:@[A-Za-z0-9][\w.-]*\/[\w][\w.-]*)|[A-Za-z0-9][\w.-]*)(?:@[\w^~<>=*][\w .^~<>=|*+-]*)?$/,
};
/** An installer takes such a name for a file's. */
const ARCHIVES: Record<PackageKind, RegExp> = {
  python: /\.(whl|zip|t[gbxl]z|tar(\.\w+)?) *(\[[^\]]*\])? *(;|$)/i,
  node: /\.(tgz|tar|tar\.gz)$/i,
};
const EXAMPLES: Record<PackageKind, string> = { python: 'tabulate>=0.9', node: 'zod@4' };

/** @internal The package that a requirement names, in the form that grants are matched against. Undefined if it is refused. */
export function namePackage(kind: PackageKind, requirement: string): string | undefined {
  if (requirement.length > MAX_CHARS || ARCHIVES[kind].test(requirement)) return undefined;
  const name = FORMS[kind].exec(requirement)?.[1];
  return name && normalizeName(kind, name);
}

/** @internal Python takes `Foo_bar` and `foo-bar` for one name. */
export function normalizeName(kind: PackageKind, name: string): string {
  return kind === 'python' ? name.toLowerCase().replace(/[-_.]+/g, '-') : name;
}

/** @internal What is wrong with a requirement that `namePackage` refuses. */
export function describeRefused(kind: PackageKind, requirement: string): string {
  const quoted = JSON.stringify(requirement.slice(0, 100));
  return `${quoted} is not a package's name with its versions, such as "${EXAMPLES[kind]}" (a URL, a path or an option is refused)`;
}

function listOf(kind: PackageKind) {
  const error = ({ input }: { input: unknown }): string => describeRefused(kind, String(input));
  const requirement = z.string().refine((text) => namePackage(kind, text.trim()) !== undefined, { error });
  return z.array(requirement).max(MAX_REQUIREMENTS).optional();
}

/** @internal */
export const dependenciesSchema = z.strictObject({ python: listOf('python'), node: listOf('node') });
