import { type Command, InvalidArgumentError, Option } from 'commander';
import { escapeLine } from '../base/escape.js';
import type { ContextOptions, Dependencies } from '../index.js';
import { describeRefused, namePackage, PACKAGE_GLOB, type PackageKind } from '../tool/dependencies.js';
import { refuseUsage } from './exit-status.js';
import { printNote } from './print.js';

/** What tools get from outside the machine: hosts, keys and packages. */
export interface ReachOptions {
  network?: boolean;
  allowHost?: string[];
  secret?: { name: string; hosts: string[] }[];
  install?: true | string[];
  with?: string[];
}

export const REACH_FLAGS = ['network', 'allowHost', 'secret', 'install', 'with'] as const;

export function addReachOptions(command: Command): Command {
  const allowHost = new Option('--allow-host <hosts>', 'let tools reach only these hosts; may be repeated');
  command
    .option('--network', 'let tools use the whole network')
    .addOption(allowHost.argParser(addItems).conflicts('network'))
    .option('--secret <name=hosts>', "send a variable's value to those hosts, and hide it from tools", addSecret)
    .option('--install [names]', 'install the packages that tools ask for, or only these', addNames);
  return addWithOption(command);
}

export function addWithOption(command: Command): Command {
  const add = (text: string, known: string[] = []): string[] => [...known, text];
  return command.option('--with <package>', 'install a package for every tool; may be repeated', add);
}

/** `usual` is the kind of a package whose name does not tell. */
export function readReach(
  options: ReachOptions,
  usual: PackageKind = 'python',
): Pick<ContextOptions, 'network' | 'secrets' | 'dependencies' | 'install'> {
  const secrets: NonNullable<ContextOptions['secrets']> = {};
  for (const { name, hosts } of options.secret ?? []) {
    const value = process.env[name];
    if (value && hosts.join(',') === value)
      throw refuseUsage(
        `After "${name}=", --secret takes hosts. The value comes from the variable, and belongs on no command line.`,
      );
    if (!value) throw refuseUsage(`--secret takes its value from the variable ${name}, which is not set.`);
    if (!options.network && !options.allowHost)
      throw refuseUsage(`A secret's hosts must be allowed too: add --allow-host ${hosts.join(',')}`);
    secrets[name] = { value, hosts: [...(Object.hasOwn(secrets, name) ? (secrets[name]?.hosts ?? []) : []), ...hosts] };
  }
  return {
    network: options.allowHost ? { allow: options.allowHost } : options.network,
    secrets,
    dependencies: sortPackages(options.with ?? [], usual),
    install: { allow: options.install, onProgress: (text) => printNote(escapeLine(text)) },
  };
}

function sortPackages(given: string[], usual: PackageKind): Dependencies {
  const lists: Dependencies = {};
  for (const text of given) {
    const [, named, requirement = ''] = /^(?:(python|node):)?(.*)$/s.exec(text) ?? [];
    const kind = (named as PackageKind | undefined) ?? (/^\S*@/.test(requirement) ? 'node' : usual);
    if (namePackage(kind, requirement) === undefined)
      throw refuseUsage(`--with ${describeRefused(kind, requirement)}. Give each package a --with of its own.`);
    (lists[kind] ??= []).push(requirement);
  }
  return lists;
}

function addItems(text: string, known: string[] = []): string[] {
  return [...known, ...text.split(',').map((item) => item.trim())];
}

function addNames(text: string, known: ReachOptions['install']): ReachOptions['install'] {
  const names = addItems(text);
  if (!names.every((name) => PACKAGE_GLOB.test(name)))
    throw new InvalidArgumentError(
      "Give packages' names with commas between them. Put a bare --install after the path.",
    );
  return known === true || [...(known ?? []), ...names];
}

function addSecret(text: string, known: NonNullable<ReachOptions['secret']> = []): ReachOptions['secret'] {
  const [, name, hosts] = /^([A-Za-z_]\w*)=(.+)$/s.exec(text) ?? [];
  if (!name || !hosts)
    throw new InvalidArgumentError("Give a variable's name and its hosts, as in API_KEY=api.example.com.");
  return [...known, { name, hosts: addItems(hosts) }];
}
