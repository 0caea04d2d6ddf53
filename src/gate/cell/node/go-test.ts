// Runs `go test -json`. A panic ends a package's process, so the tests that it kept from running get another run.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { writeAll } from './write-all.js';

const MAX_RERUNS = 20;
const [go = '', ...folders] = process.argv.slice(2);
const started = new Set<string>();

async function main(): Promise<void> {
  const { status, panicked } = await runTests(folders);
  for (const [name, folder] of listFolders(panicked)) {
    const listed = spawnSync(go, ['test', '-list=^(Test|Example|Fuzz)', folder], { encoding: 'utf8' }).stdout;
    for (let count = 0; count < MAX_RERUNS; count++) {
      const left = (listed.match(/^(Test|Example|Fuzz)[\p{L}\p{N}_]*$/gmu) ?? []).filter(
        (test) => !started.has(`${name} ${test}`),
      );
      const known = started.size;
      if (left.length > 0) await runTests([`-run=^(${left.join('|')})$`, folder]);
      if (started.size === known) break;
    }
  }
  process.exitCode = status;
}

async function runTests(args: string[]): Promise<{ status: number; panicked: Set<string> }> {
  const child = spawn(go, ['test', '-json', '-count=1', '-p=2', '-timeout=0', ...args], {
    stdio: ['ignore', 'pipe', 2],
  });
  const closed = once(child, 'close') as Promise<[number | null]>;
  const panicked = new Set<string>();
  for await (const line of createInterface({ input: child.stdout ?? process.stdin })) {
    writeAll(1, `${line}\n`);
    const [, action, name = '', test] = /"Action":"(\w+)","Package":"([^"]+)"(?:,"Test":"([^"]+)")?/.exec(line) ?? [];
    if (action === 'run') started.add(`${name} ${test ?? ''}`);
    if (name && line.includes('"Output":"panic: ')) panicked.add(name);
  }
  return { status: (await closed)[0] ?? 1, panicked };
}

/** Outside a module, a package is named by its folder with "_" in front, and cannot be asked for by that name. */
function listFolders(names: Set<string>): [name: string, folder: string][] {
  return [...names].sort().map((name) => [name, name.replace(`_${process.cwd()}`, '.')]);
}

void main();
