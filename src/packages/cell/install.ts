// Runs npm, inside a cell.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import type { InstallReport } from '../installer.js';
import type { NpmOrder } from '../npm.js';

const REFUSAL = 'the installer may start no program';
/** `--ignore-scripts` does not stop the build of a package that comes from git. That takes a process, so npm gets none. */
const GUARDED = `
require('child_process').ChildProcess.prototype.spawn = () => { throw new Error('${REFUSAL}'); };
require(process.argv[1]);`;
const FLAGS = ['--json', '--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--no-package-lock'];

export function install({ npm, dependencies, npmrc, env }: NpmOrder): InstallReport {
  const cwd = `${tmpdir()}/files`;
  fs.mkdirSync(cwd);
  fs.writeFileSync(`${cwd}/package.json`, JSON.stringify({ dependencies }));
  fs.writeFileSync(`${homedir()}/.npmrc`, `fetch-retries=1\nfetch-retry-mintimeout=500\n${npmrc}`);
  const args = ['-e', GUARDED, npm, 'install', ...FLAGS, `--prefix=${cwd}`, `--globalconfig=${homedir()}/none`];
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  if (status !== 0) return explain(stdout, stderr);
  // Tools read the result, and this list of addresses may hold credentials.
  fs.rmSync(`${cwd}/node_modules/.package-lock.json`, { force: true });
  // npx looks for a program in the `bin` of npm's prefix, and not on the PATH.
  fs.symlinkSync('node_modules/.bin', `${cwd}/bin`);
  return {};
}

function explain(stdout: string, stderr: string): InstallReport {
  const { code = '', summary = stderr.trim() } = readError(stdout);
  const said = summary.split('\n')[0] ?? '';
  if (`${summary}${stderr}`.includes(REFUSAL) || /^EALLOW/.test(code))
    return { cause: 'name', problem: 'one of them needs a package from git, which would have to be built' };
  if (code === 'E404') return { cause: 'name', problem: `the registry has no such package (${said})` };
  if (code === 'ETARGET') return { cause: 'name', problem: `the registry has no such version (${said})` };
  if (/^E40[13]$/.test(code)) return { cause: 'index', problem: `the registry refused the host (${said})` };
  if (/^E\d{3}$|CONN|NOTFOUND|EAI_|TIMEDOUT|UNREACH|CERT|SIGNATURE|FETCH/.test(code))
    return { cause: 'index', problem: `the registry could not be reached (${said})` };
  return { cause: 'other', problem: `npm failed (${said})` };
}

function readError(stdout: string): { code?: string; summary?: string } {
  try {
    return (JSON.parse(stdout) as { error?: object }).error ?? {};
  } catch {
    return {};
  }
}
