import { listSome } from '../../base/clip-text.js';
import { ancestorsOf } from '../../files/paths.js';
import { createScope } from '../../files/scope.js';
import { quote } from '../excerpt.js';
import type { Change } from '../files/snapshot.js';
import type { AssertionOf } from './assertion.js';
import { fail, type Finding, PASS, unknown } from './finding.js';

/** One stray write disproves the claim. Only a host that sees all writes can prove it. */
export function checkWrites(assertion: AssertionOf<'side_effect'>, changes: Change[], seesAll: boolean): Finding {
  const scope = createScope({ writePaths: assertion.writes_only });
  const isAllowed = (path: string): boolean => scope.isWritable(path) || scope.isIgnored(path);
  const needed = new Set(changes.flatMap(({ path }) => (isAllowed(path) ? ancestorsOf(path) : [])));
  const stray = changes.filter(
    ({ path, kind, type }) => !isAllowed(path) && !(kind === 'added' && type === 'directory' && needed.has(path)),
  );
  if (stray.length > 0) return fail(`It also ${listSome(stray.map(({ kind, path }) => `${kind} ${quote(path)}`))}.`);
  return seesAll ? PASS : unknown('No other write shows in the workspace, but writes outside it cannot be seen.');
}
