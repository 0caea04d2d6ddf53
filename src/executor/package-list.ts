import picomatch from 'picomatch';
import { listSome } from '../base/clip-text.js';
import { Refusal } from '../base/errors.js';
import { LANGUAGES } from '../languages/languages.js';
import {
  type Dependencies,
  describeRefused,
  MAX_REQUIREMENTS,
  namePackage,
  normalizeName,
  PACKAGE_KINDS,
  type PackageKind,
} from '../tool/dependencies.js';
import { asksForPackages, type InlineTool, languageOf } from '../tool/inline-tool.js';
import { readScriptRequirements } from '../tool/script-metadata.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';

/** The packages that one call gets. */
export interface PackageList {
  lists: Dependencies;
  /** Whether they are more than the context's own. */
  isWider: boolean;
  /** The names that kept the tool from getting any of those that it asks for. */
  ungranted: string[];
  notices: string[];
}

const OTHER_SHAPE = 'The tool\'s "dependencies" were passed over: they are not of the form { python: […], node: […] }.';

/** The tool asks, and the context grants. `source` is its code, or its script's. */
export async function listPackages(tool: InlineTool, source: string, grants: WorkspaceSettings): Promise<PackageList> {
  const notices = isOfOtherShape(tool) ? [OTHER_SHAPE] : [];
  const declared = asksForPackages(tool) ? tool.dependencies : undefined;
  const inBlock = languageOf(tool) === 'python' ? await readBlock(source, grants, notices) : [];
  const asked = { python: [...(declared?.python ?? []), ...inBlock], node: declared?.node ?? [] };
  const { interpreter, companions } = LANGUAGES[languageOf(tool)];
  const parts = PACKAGE_KINDS.map((kind) => {
    const isUsed = kind === interpreter || companions.includes(kind) || asked[kind].length > 0;
    const given = (isUsed ? (grants.dependencies[kind] ?? []) : []).map((each) => each.trim());
    const names = given.map((each) => namePackage(kind, each));
    const hasNewExtras = (each: string): boolean =>
      !given.some((own) => own.startsWith(each.slice(0, each.indexOf(']') + 1)));
    // For another version of one of the context's, a tool needs a grant too. Without one it gets the context's.
    const isGiven = (each: string, name = namePackage(kind, each) ?? each): boolean =>
      given.includes(each) ||
      (names.includes(name) &&
        (normalizeName(kind, each) === name || !(hasNewExtras(each) || isAllowed(kind, name, grants))));
    const more = asked[kind].map((each) => each.trim()).filter((each) => !isGiven(each));
    const wanted = more.map((each) => namePackage(kind, each) ?? each);
    return {
      kind,
      given,
      more,
      ungranted: wanted.filter((name) => !isAllowed(kind, name, grants)),
    };
  });

  const ungranted = [...new Set(parts.flatMap((part) => part.ungranted))];
  if (ungranted.length > 0)
    notices.push(
      `The tool ran without the packages that it asks for, since install.allow does not grant ${listSome(ungranted, JSON.stringify)}.`,
    );
  const isWider = ungranted.length === 0 && parts.some(({ more }) => more.length > 0);
  const lists = Object.fromEntries(parts.map(({ kind, given, more }) => [kind, isWider ? [...given, ...more] : given]));
  return { lists, isWider, ungranted, notices };
}

/** Where nothing could have been installed anyway, a block that is wrong does not keep the tool from running. */
async function readBlock(source: string, { install }: WorkspaceSettings, notices: string[]): Promise<string[]> {
  try {
    const requirements = (await readScriptRequirements(source)) ?? [];
    if (requirements.length > MAX_REQUIREMENTS) throw new Error(`lists more than ${MAX_REQUIREMENTS} packages`);
    const refused = requirements.find((each) => namePackage('python', each.trim()) === undefined);
    if (refused === undefined) return requirements;
    throw new Error(`cannot be followed: ${describeRefused('python', refused)}`);
  } catch (error) {
    const problem = `PEP 723 block ${(error as Error).message}.`;
    if (install.allow === true || install.allow.length > 0)
      throw new Refusal({ code: 'invalid-tool', message: `Invalid tool. Its ${problem}` });
    notices.push(`The tool's ${problem}`);
    return [];
  }
}

function isAllowed(kind: PackageKind, name: string, { install: { allow } }: WorkspaceSettings): boolean {
  return allow === true || allow.some((glob) => picomatch.isMatch(name, normalizeName(kind, glob), { bash: true }));
}

function isOfOtherShape(tool: InlineTool): boolean {
  return (
    !asksForPackages(tool) &&
    Object.values((tool.dependencies as object | null | undefined) ?? {}).some((list) => list !== undefined)
  );
}
