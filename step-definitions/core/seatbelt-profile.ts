type Form = string | Form[];

/** Whether a Seatbelt profile allows an operation, on a path that is no directory. The last rule that matches decides. */
export function allows(profile: string, operation: string, path = '') {
  const covers = (name: Form) =>
    typeof name === 'string' &&
    (name === 'default' || name === operation || (name.endsWith('*') && operation.startsWith(name.slice(0, -1))));
  const rule = parse(profile).findLast(([, ...rest]) => {
    const filters = rest.filter((each) => Array.isArray(each) && each[0] !== 'with');
    return rest.some(covers) && (filters.length === 0 || filters.some((filter) => matches(filter, path)));
  });
  return rule?.[0] === 'allow';
}

function matches(filter: Form, path: string): boolean {
  const [kind, ...args] = filter as string[];
  if (kind === 'literal') return path === args[0];
  if (kind === 'subpath') return args[0] === '/' || `${path}/`.startsWith(`${args[0]}/`);
  if (kind === 'regex') return new RegExp(args[0]).test(path);
  if (kind === 'vnode-type') return args[0] === 'CHARACTER-DEVICE' && path.startsWith('/dev/');
  if (kind === 'require-all') return args.every((each) => matches(each, path));
  if (kind === 'require-not') return !matches(args[0], path);
  throw new Error(`The filter ${kind} is unknown.`);
}

function parse(profile: string) {
  const stack: Form[][] = [[]];
  for (const [token] of profile.matchAll(/;.*|"(?:[^"\\]|\\.)*"|[()]|[^\s()]+/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2)!.push(stack.pop()!);
    else if (token[0] !== ';') stack.at(-1)!.push(token[0] === '"' ? JSON.parse(token) : token);
  }
  return stack[0] as Form[][];
}
