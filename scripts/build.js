import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';

await import('./embed-runners.js');
fs.rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { stdio: 'inherit' });
// tsc checks what runs inside a cell, but only its bundles are shipped.
for (const folder of ['languages/javascript/runner', 'languages/typescript', 'gate/cell'])
  fs.rmSync(`dist/${folder}`, { recursive: true });
