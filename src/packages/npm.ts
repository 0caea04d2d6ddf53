import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Refusal } from '../base/errors.js';
import { advise } from '../base/hints.js';
import { findProgram } from '../files/find-program.js';
import { findRealPath } from '../files/real-path.js';
import { NPM_DRIVER } from '../generated/npm-driver.js';
import { namePackage } from '../tool/dependencies.js';
import { type Installer, type InstallWish, pickVariables, PROXY_VARIABLES, readSettingsFile } from './installer.js';

/** npm's settings that say where packages come from, and how to get there. No other is followed. */
const SOURCES = /^(@.+:)?registry$/;
const WAYS = /^(\/\/.+:.+|ca(\[\]|file)?|strict-ssl|(https-|no)?proxy|fetch-(timeout|retries))$/;

const MAX_ALTERNATIVES = 64;

export interface NpmOrder {
  npm: string;
  dependencies: Record<string, string>;
  npmrc: string;
  env: Record<string, string>;
}

export function planNpm({ requirements, executable: node, sandboxDir, source: registry }: InstallWish): Installer {
  const prefix = dirname(dirname(fs.realpathSync(node)));
  const npm = findNpm(prefix, sandboxDir);
  const host = readNpmSettings(prefix, sandboxDir);
  const settings = host.filter(([name]) => WAYS.test(name) || (!registry && SOURCES.test(name)));
  if (registry) settings.push(['registry', registry]);
  const npmrc = settings.map(([name, value]) => `${name}=${value}\n`).join('');
  const trust = pickVariables(['NODE_EXTRA_CA_CERTS']);
  const env = { ...pickVariables(PROXY_VARIABLES), ...trust };
  const files = settings.filter(([name]) => name.endsWith('file')).map(([, path]) => path.replace(/^"|"$/g, ''));
  const input: NpmOrder = { npm, dependencies: toRanges(requirements), npmrc, env };
  return {
    tool: { language: 'javascript', code: NPM_DRIVER['install.cjs'], entry: 'install' },
    input,
    readPaths: [dirname(dirname(npm)), ...files, ...Object.values(trust)],
  };
}

/** npm takes one range for a name. Where there are two, the version has to lie in both. */
function toRanges(requirements: string[]): Record<string, string> {
  const ranges = new Map<string, string>();
  for (const requirement of requirements) {
    const name = namePackage('node', requirement) ?? '';
    const [known = '', range] = [ranges.get(name), requirement.slice(name.length + 1)];
    const both = known.split('||').flatMap((left) => range.split('||').map((right) => `${left} ${right}`.trim()));
    ranges.set(name, both.slice(0, MAX_ALTERNATIVES).join(' || '));
  }
  return Object.fromEntries(ranges);
}

/** Its own script, and never a shim. */
function findNpm(prefix: string, sandboxDir: string): string {
  const onPath = findProgram('npm', sandboxDir);
  const places = [join(prefix, 'lib/node_modules/npm/bin/npm-cli.js'), ...(onPath ? [findRealPath(onPath)] : [])];
  const found = places.find((file) => file.endsWith('/npm-cli.js') && fs.existsSync(file));
  if (found) return found;
  const message = "Node's packages cannot be installed: there is no npm beside Node or on PATH.";
  throw new Refusal({ code: 'unavailable', message, ...advise({ host: 'Install it ("apt-get install npm").' }) });
}

/** From npm's own places, each later one before the earlier. */
function readNpmSettings(prefix: string, sandboxDir: string): [string, string][] {
  const variables = Object.entries(process.env).flatMap(([variable, value]): [string, string][] => {
    const name = /^npm_config_(.+)/i.exec(variable)?.[1];
    if (!name || !value || value.includes('\n')) return [];
    return [[name.startsWith('//') ? name : name.toLowerCase().replaceAll('_', '-'), value]];
  });
  const { globalconfig = join(prefix, 'etc/npmrc'), userconfig = join(homedir(), '.npmrc') } =
    Object.fromEntries(variables);
  const text = ['/etc/npmrc', globalconfig, userconfig].map((file) => readSettingsFile(file, sandboxDir)).join('\n');
  const filled = text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => process.env[name] ?? '');
  const lines = [...filled.matchAll(/^\s*([^\s#;=]+)[ \t]*=(.*)/gm)];
  return [...lines.map(([, name = '', value = '']): [string, string] => [name, value.trim()]), ...variables];
}
