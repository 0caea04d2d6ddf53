import assert from 'node:assert/strict';
import fs from 'node:fs';
import { type DataTable, Given, Then, When } from '@cucumber/cucumber';
import { startHost } from '../support/host-program.js';
import { assertContains, show } from '../support/matching.js';
import { appliesIf, needsProgram, succeeds } from '../support/requirements.js';
import { BACKEND, type Scenario } from '../support/world.js';

needsProgram('@needs-system-python', '/usr/bin/python3', () => fs.existsSync('/usr/bin/python3'));
needsProgram('@needs-pip', 'pip for /usr/bin/python3', () => succeeds('/usr/bin/python3', '-c', 'import pip'));
needsProgram('@needs-joblib', 'joblib and psutil for /usr/bin/python3', () =>
  succeeds('/usr/bin/python3', '-c', 'import joblib, psutil'),
);
needsProgram('@needs-java', "Debian's JDK and Maven", () => ['/usr/bin/javac', '/usr/bin/mvn'].every(fs.existsSync));
needsProgram('@needs-gcc', 'gcc', () => fs.existsSync('/usr/bin/gcc'));
needsProgram('@needs-chromium', "Debian's Chromium", () => fs.existsSync('/usr/bin/chromium'));
appliesIf(
  '@needs-steady-path',
  'under sandbox-runtime the working directory moves',
  () => BACKEND !== 'sandbox-runtime',
);
appliesIf('@needs-own-mounts', 'the host cannot mount here', () => succeeds('unshare', '--mount', 'mount', '-V'));

Given('host.meanwhile\\() runs the {language} tool {code}', function (this: Scenario, language, code) {
  this.call.functions = { meanwhile: async () => assert.ok((await this.execute({ language, code }, {})).success) };
});

Given("the host's \\/etc also holds:", function (this: Scenario, table: DataTable) {
  for (const [name, mode, text] of table.raw()) fs.chmodSync(this.write(`{folder}/etc/${name}`, text), mode);
});

// An overlay in a mount namespace of the host's own, so that the machine's /etc stays as it is.
When('a host with that \\/etc executes the inline tool', async function (this: Scenario) {
  const mount = `mount -t overlay overlay -o lowerdir="$0":/etc /etc && exec "$@"`;
  const code = `
    const [executor, context] = [new InlineToolExecutor({ isolation }), await SkillContext.open()];
    console.log(JSON.stringify(await executor.execute(${JSON.stringify(this.tool)}, context)));
    await Promise.all([executor.close(), context.close()]);`;
  const host = await startHost(this, code, { within: ['unshare', '--mount', 'sh', '-c', mount, `${this.folder}/etc`] });
  assert.equal(host.exitCode, 0, String(host.stderr));
  this.results.push(JSON.parse(String(host.stdout)));
});

Then(
  'the call prints {string} under namespaces, and elsewhere ends with a hint that names that backend',
  function (this: Scenario, text) {
    const { sandbox, stdout, error } = this.result;
    if (sandbox.isolation === 'namespaces') assert.ok(!error && stdout.includes(text), show(this.result));
    else {
      assert.notEqual(error?.code, 'timeout');
      assertContains(error?.hint ?? show(this.result), "isolation: 'namespaces'");
    }
  },
);
