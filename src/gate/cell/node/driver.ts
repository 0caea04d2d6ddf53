// The tool that makes a scratch copy of the project and runs each step in it. `python/driver.py` is its twin.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Orders } from '../../run/orders.js';
import { writeAll } from './write-all.js';

export function drive(orders: Orders): void {
  const base = join(fs.realpathSync(process.env.TMPDIR ?? ''), 'gate');
  const places: Record<string, string> = { base, sandbox: process.cwd(), self: process.execPath };
  const expand = (text: string): string =>
    text.replace(/\0(base|sandbox|self)/g, (_, name: string) => places[name] ?? '');
  const announce = (facts: object): void => {
    for (const fd of [1, 2]) writeAll(fd, `\n${orders.mark}${JSON.stringify(facts)}\n`);
  };

  layOut(orders, base, expand);
  for (const step of orders.steps) {
    announce({ base });
    const env = { ...orders.defaults, ...process.env };
    for (const [name, paths] of Object.entries(step.searchPaths))
      env[name] = [...paths.map(expand), env[name]].filter(Boolean).join(':');
    for (const [name, value] of Object.entries(step.env)) env[name] = expand(value);
    // The cell's own options are what leads a Node to the context's packages.
    if (env.INLINE_TOOL_NODE_PACKAGES && step.env.NODE_OPTIONS)
      env.NODE_OPTIONS = [process.env.NODE_OPTIONS, env.NODE_OPTIONS].join(' ');
    const [program = '', ...args] = step.argv.map(expand);
    const descriptors = { stdout: [1, 2], both: [1, 1], descriptor: [2, 2, 1], file: [2, 2] }[step.reportOn];
    const { status, signal, error } = spawnSync(program, args, {
      cwd: expand(step.cwd),
      env,
      stdio: ['ignore', ...descriptors],
    });
    if (error) throw error;
    const report = join(base, 'report.json');
    if (fs.existsSync(report)) writeAll(1, fs.readFileSync(report, 'utf8'));
    fs.rmSync(report, { force: true });
    announce({ status: signal ? -constants.signals[signal] : status });
  }
}

function layOut(orders: Orders, base: string, expand: (text: string) => string): void {
  const place = (...names: string[]): Buffer => encodePath(join(base, ...names));
  for (const path of orders.folders) fs.mkdirSync(place(path), { recursive: true });
  for (const [path, mode] of orders.copies) {
    try {
      fs.writeFileSync(place(orders.copyDir, path), fs.readFileSync(encodePath(path)), { mode });
    } catch (error) {
      // A test that needs the file fails, and names it.
      if (!['EACCES', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
  for (const [path, text] of Object.entries(orders.files)) fs.writeFileSync(place(path), text);
  for (const [path, target] of orders.links) fs.symlinkSync(encodePath(expand(target)), place(path));
}

/** The bytes of a name that are not UTF-8 come as lone surrogates. */
function encodePath(path: string): Buffer {
  const parts = path.split(/([\udc80-\udcff])/u);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? 'latin1' : 'utf8')));
}
