import fs from 'node:fs';
import { Given } from '@cucumber/cucumber';
import { defineChoice } from '../support/parameters.js';
import type { Scenario } from '../support/world.js';
import { HostSetup } from './host-setup.js';

// These functions are run from their text, in a host.

function ignoreLetterCase() {
  const { readdirSync, existsSync } = fs;
  const calls = fs as unknown as Record<string, (...args: unknown[]) => unknown>;
  const respell = (path: string): string => {
    const at = path.lastIndexOf('/');
    if (at <= 0 || existsSync(path)) return path;
    const [folder, name] = [respell(path.slice(0, at)), path.slice(at + 1)];
    const names = existsSync(`${folder}/`) ? readdirSync(folder) : [];
    return `${folder}/${names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name}`;
  };
  for (const name of 'lstat open mkdir rename link unlink rmdir copyFile chmod utimes readdir'.split(' ')) {
    const original = calls[`${name}Sync`];
    calls[`${name}Sync`] = (...args: unknown[]) =>
      original(...args.map((arg) => (typeof arg === 'string' && arg.includes('/app/') ? respell(arg) : arg)));
  }
}

function followInLink() {
  const { linkSync } = fs;
  fs.linkSync = (from, to) => linkSync(fs.realpathSync(from), to);
}

function passForMac() {
  Object.defineProperty(process, 'platform', { value: 'darwin' });
}

defineChoice('macQuirk', {
  'ignores letter case in file names': ignoreLetterCase,
  'follows symbolic links in link()': followInLink,
  'takes itself for a Mac': passForMac,
});

Given('the host {macQuirk}', function (this: Scenario, quirk) {
  this.of(HostSetup).traits.push({ prelude: `(${quirk})();` });
});
