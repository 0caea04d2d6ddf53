import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';

await import('./embed-runners.js');
fs.rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { stdio: 'inherit' });
// tsc checks the JavaScript runner, but only its bundle is shipped.
fs.rmSync('dist/languages/javascript/runner', { recursive: true });
