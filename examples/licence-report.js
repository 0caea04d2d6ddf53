// A Python tool reads this project's lockfile and writes a licence report. Then a read-only context refuses it.
import { readFile } from 'node:fs/promises';
import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';

const tool = {
  name: 'licence_report',
  inputSchema: { type: 'object', properties: { report: { type: 'string' } }, required: ['report'] },
  code: String.raw`
    import collections, json

    names = collections.defaultdict(set)
    with open("package-lock.json") as lockfile:
        for path, package in json.load(lockfile)["packages"].items():
            if path and not package.get("dev"):
                names[package.get("license", "unknown")].add(path.split("node_modules/")[-1])

    with open(input_data["report"], "w") as report:
        for licence in sorted(names):
            report.write(f"## {licence}\n\n{', '.join(sorted(names[licence]))}\n\n")

    return {licence: len(packages) for licence, packages in sorted(names.items())}
  `,
};
const input = { report: 'LICENCES.md' };

const executor = new InlineToolExecutor({ limits: { timeoutMs: 10_000 } });
// With no sandboxDir, the context makes a temporary one and removes it on close.
const context = await SkillContext.open({ writable: true });
await context.write('package-lock.json', await readFile(new URL('../package-lock.json', import.meta.url)));

const result = await executor.execute(tool, context, { input });
if (result.success) {
  console.log('value:    ', result.value);
  console.log('changes:  ', result.changes.map(({ kind, path, size }) => `${kind} ${path} (${size} bytes)`).join(', '));
  console.log('isolation:', result.sandbox.isolation);

  const readOnly = await SkillContext.open({ sandboxDir: context.sandboxDir });
  const { error } = await executor.execute(tool, readOnly, { input });
  console.log(`\nIn a read-only context: ${error.message}\nhint: ${error.hint}`);
  await readOnly.close();
} else {
  console.error(result.error.message, result.error.hint ?? '');
  process.exitCode = 1;
}

await executor.close();
await context.close();
