import fs from 'node:fs';
import { When } from '@cucumber/cucumber';
import { startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

// These functions are run from their text, in a host.

function ignoreLetterCase() {
  const { readdirSync, existsSync } = fs;
  const respell = (path: string): string => {
    const at = path.lastIndexOf('/');
    if (at <= 0 || existsSync(path)) return path;
    const [folder, name] = [respell(path.slice(0, at)), path.slice(at + 1)];
    const names = existsSync(`${folder}/`) ? readdirSync(folder) : [];
    return `${folder}/${names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name}`;
  };
  for (const name of 'lstat open mkdir rename link unlink rmdir copyFile chmod utimes readdir'.split(' ')) {
    const original = (fs as any)[`${name}Sync`];
    (fs as any)[`${name}Sync`] = (...args: unknown[]) =>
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

const QUIRKS: Record<string, () => void> = {
  'whose file system ignores letter case': ignoreLetterCase,
  'whose link() follows symbolic links': followInLink,
  'that takes itself for a Mac': passForMac,
};

for (const [words, quirk] of Object.entries(QUIRKS)) {
  When(`a host ${words.replace('(', '\\(')} runs:`, async function (this: Scenario, code) {
    this.host = await startHost(this, `(${quirk})();\n${code}`);
  });
}
