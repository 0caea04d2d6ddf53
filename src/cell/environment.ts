import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { SYSTEM_PATH } from '../files/find-program.js';
import { isInside } from '../files/paths.js';
import { findRealPath } from '../files/real-path.js';
import type { Layout } from '../sandbox/backend.js';
import type { CellSetup } from './cell-setup.js';
import { type CellSpec, toCellPath } from './cell-spec.js';
import { listProgramFiles } from './program-files.js';
import { listProxyVariables } from './proxy-variables.js';

/** Each of a numerical library's threads reserves memory, and it would start one for every core of the host. */
const MAX_MATH_THREADS = 4;
const MATH_THREADS = ['OPENBLAS_NUM_THREADS', 'OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'NUMEXPR_NUM_THREADS'];

/** Variables that send an interpreter looking for files as it starts, which a spare would do too early. */
const LOADS_FILES = /^(LD_|DYLD_|BASH_ENV$|NODE_(OPTIONS|PATH|EXTRA_CA_CERTS)$|PYTHON(PATH|HOME|USERBASE)$|HOME$)/;
/** Variables that an interpreter, or what it preloads, reads only once. */
const READ_AT_START =
  /^(PYTHON|NODE_|BASH|SHELLOPTS$|LC_|LANG|TZ$|PATH$|TMPDIR$|MALLOC|UV_|MPL|OPENSSL|.*_NUM_THREADS$)/;

let userName: Record<string, string> | undefined;

/** Splits the host's variables into those that a cell must start with and those that can come with its job. */
export function splitEnvironment(
  ofContext: Record<string, string>,
  ofCall: Record<string, string>,
): { atStart: Record<string, string>; withJob: Record<string, string>; allowsSpare: boolean } {
  const isEarly = Object.keys(ofCall).some((name) => LOADS_FILES.test(name) || READ_AT_START.test(name));
  const atStart = isEarly ? { ...ofContext, ...ofCall } : ofContext;
  return {
    atStart,
    withJob: isEarly ? {} : ofCall,
    allowsSpare: !Object.keys(atStart).some((name) => LOADS_FILES.test(name)),
  };
}

/** Whether an interpreter that has already started would miss the variable. A fork renews the two paths. */
export function isReadAtStart(name: string): boolean {
  return !['PATH', 'TMPDIR'].includes(name) && (LOADS_FILES.test(name) || READ_AT_START.test(name));
}

/** A cell's whole environment. None of the host's own variables is in it. */
export function buildEnvironment({ spec, layout, doorway }: CellSetup): Record<string, string> {
  const path = [
    ...listPackageBinDirs(spec),
    ...listBinDirs(spec, layout),
    ...(spec.env.PATH?.split(':') ?? SYSTEM_PATH),
  ];
  const trust = spec.proxy?.trust && `${layout.runtime}/${spec.proxy.trust}`;
  return {
    HOME: `${layout.scratch}/home`,
    TMPDIR: `${layout.scratch}/tmp`,
    ...listCommonVariables(),
    ...steerPrograms(spec, layout),
    ...spec.env,
    ...adaptChildren(spec, layout),
    ...(doorway && listProxyVariables(doorway.url, trust)),
    PATH: [...new Set([...path, `${layout.runtime}/bin`])].join(':'),
    TOOL_INPUT: `${layout.job}/input.json`,
  };
}

/** Those that name no file, and are the same for every cell. */
export function listCommonVariables(): Record<string, string> {
  const threads = String(Math.min(availableParallelism(), MAX_MATH_THREADS));
  return {
    LANG: 'C.UTF-8',
    PYTHONUNBUFFERED: '1',
    PYTHONDONTWRITEBYTECODE: '1',
    ...Object.fromEntries(MATH_THREADS.map((name) => [name, threads])),
    ...(userName ??= nameUnlistedUser()),
  };
}

/**
 * Turns programs away from settings that may hold credentials, unless `readPaths` has them. Under Landlock a program
 * sees that such a file exists, and stops when it cannot read it.
 */
function steerPrograms({ readPaths }: CellSpec, { runtime, scratch }: Layout): Record<string, string> {
  const programFiles = listProgramFiles();
  const isClosed = (file: string): boolean => !readPaths.some((path) => isInside(file, path));
  const git: Record<string, string> = programFiles.gitconfig
    ? { GIT_CONFIG_SYSTEM: `${runtime}/gitconfig` }
    : { GIT_CONFIG_NOSYSTEM: '1' };
  // Java reads neither HOME nor TMPDIR. JAVA_TOOL_OPTIONS would reach every JVM, but each would say so on stderr.
  const maven = [`-Duser.home=${scratch}/home`, `-Djava.io.tmpdir=${scratch}/tmp`];
  if (isClosed('/etc/maven/settings.xml')) maven.push(`-Dmaven.conf=${runtime}/maven`);
  return {
    ...(isClosed('/etc/gitconfig') && git),
    ...(isClosed('/etc/gitattributes') && { GIT_ATTR_NOSYSTEM: '1' }),
    ...(isClosed('/etc/wgetrc') && { SYSTEM_WGETRC: `${runtime}/empty` }),
    ...('maven/logging/simplelogger.properties' in programFiles && { MAVEN_OPTS: maven.join(' ') }),
  };
}

/**
 * Has each Python and Node load a file of ours. They need one to find the packages or the proxy, and where a backend
 * that mounts nothing leaves them without /dev/shm and /proc.
 */
function adaptChildren({ env, packages, proxy }: CellSpec, { runtime, aliases }: Layout): Record<string, string> {
  const lacksMounts = aliases.length === 0;
  const preloads = Object.entries({ child: lacksMounts, proxy, packages: packages.node }).flatMap(([name, isNeeded]) =>
    isNeeded ? `--require ${JSON.stringify(`${runtime}/javascript/${name}.cjs`)}` : [],
  );
  return {
    ...((lacksMounts || packages.python) && {
      PYTHONPATH: [`${runtime}/python/site`, env.PYTHONPATH].filter(Boolean).join(':'),
    }),
    ...(preloads.length > 0 && { NODE_OPTIONS: [...preloads, env.NODE_OPTIONS].filter(Boolean).join(' ') }),
    ...(packages.node && {
      INLINE_TOOL_NODE_PACKAGES: packages.node,
      npm_config_prefix: env.npm_config_prefix ?? packages.node,
    }),
  };
}

function listPackageBinDirs({ packages }: CellSpec): string[] {
  return Object.values(packages).map((folder) => `${folder}/bin`);
}

function listBinDirs(spec: CellSpec, layout: Layout): string[] {
  const [own, ...companions] = spec.executables;
  // A folder of links to Bash may hold a python3 too, which leads where a tool cannot read.
  const isReadable = [spec.sandboxDir, ...spec.readPaths].some((path) => isInside(dirname(own), path));
  const last = spec.runner === 'bash' && !isReadable ? findRealPath(own) : own;
  const folders = [...companions, last].map((executable) => dirname(toCellPath(executable, spec, layout)));
  // Any of them may hold a python3 and a node. So the system's come last, and Bash's own just before those.
  const isSystems = (folder: string): number => Number(/^(\/usr)?\/bin$/.test(folder));
  return folders.toSorted((left, right) => isSystems(left) - isSystems(right));
}

/** A user from a directory service, or from `docker run --user`, has no name that a cell could look up. */
function nameUnlistedUser(): Record<string, string> {
  const users = fs.existsSync('/etc/passwd') ? fs.readFileSync('/etc/passwd', 'utf8').split('\n') : [];
  return users.some((line) => line.split(':')[2] === String(process.geteuid?.())) ? {} : { USER: 'sandbox' };
}
