import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PIP_DRIVER } from '../generated/pip-driver.js';
import { type Installer, type InstallWish, pickVariables, PROXY_VARIABLES, readSettingsFile } from './installer.js';

/** pip's settings that say where packages come from, and how to get there. No other is followed. */
const SOURCES = ['index-url', 'extra-index-url', 'find-links', 'no-index'];
const WAYS = ['trusted-host', 'cert', 'client-cert', 'proxy', 'timeout', 'retries'];
const FILE_VARIABLES = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

export function planPip({
  requirements,
  executable: python,
  sandboxDir,
  source: index,
  usesOwn,
}: InstallWish): Installer {
  const host = readPipSettings(python, sandboxDir);
  const followed = Object.entries(host).filter(([name]) => WAYS.includes(name) || (!index && SOURCES.includes(name)));
  const settings: Record<string, string> = { ...Object.fromEntries(followed), ...(index && { 'index-url': index }) };
  const files = { ...pickVariables(FILE_VARIABLES), NETRC: process.env.NETRC ?? join(homedir(), '.netrc') };
  const env = { ...pickVariables(PROXY_VARIABLES), ...files };
  const named = [...SOURCES, 'cert', 'client-cert'].flatMap((name) => settings[name]?.split(/\s+/) ?? []);
  return {
    tool: { language: 'python', code: PIP_DRIVER['install.py'], entry: 'install' },
    input: { requirements, settings, env, usesOwn },
    readPaths: [...named.flatMap(toLocalPath), ...Object.values(files)],
  };
}

/** From pip's own places, each later one before the earlier. */
function readPipSettings(python: string, sandboxDir: string): Record<string, string> {
  const { XDG_CONFIG_HOME, XDG_CONFIG_DIRS, PIP_CONFIG_FILE } = process.env;
  const home = homedir();
  const folders = [
    ...(XDG_CONFIG_DIRS ?? '/etc/xdg').split(':').map((folder) => join(folder, 'pip')),
    ...['/etc', join(home, '.pip'), join(home, 'Library/Application Support/pip')],
    ...[join(XDG_CONFIG_HOME ?? join(home, '.config'), 'pip'), dirname(dirname(python))],
  ];
  const files =
    PIP_CONFIG_FILE === '/dev/null' ? [] : [...folders.map((each) => join(each, 'pip.conf')), PIP_CONFIG_FILE];
  const texts = files.map((file) => readSettingsFile(file, sandboxDir));
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith('PIP_'));
  const pairs = [
    ...['global', 'install'].flatMap((section) => texts.flatMap((text) => readSection(text, section))),
    ...variables.map(([name, value = '']): [string, string] => [name.slice('PIP_'.length), value]),
  ];
  const toName = (text: string): string =>
    text.toLowerCase().replaceAll('_', '-').replace('default-timeout', 'timeout');
  return Object.fromEntries(pairs.filter(([, value]) => value).map(([name, value]) => [toName(name), value]));
}

/** An indented line goes on with the value above it. */
function readSection(text: string, name: string): [string, string][] {
  const bare = text.replace(/^[ \t]*[#;].*/gm, '');
  const section = bare.split(/^\uFEFF?\[/m).find((part) => part.startsWith(`${name}]`)) ?? '';
  const lines = section.replace(/\s*\n[ \t]+(?![\w-]+\s*=)/g, ' ').matchAll(/^[ \t]*([\w-]+)[ \t]*[=:](.*)/gm);
  return [...lines].map(([, key = '', value = '']) => [key, value.trim()]);
}

/** An index's pages often link to files beside its `simple`. */
function toLocalPath(setting: string): string[] {
  const path = /^file:\/\/\//.test(setting) ? fileURLToPath(setting) : setting;
  if (!isAbsolute(path)) return [];
  return [basename(path) === 'simple' ? dirname(path) : path];
}
