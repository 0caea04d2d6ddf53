import assert from 'node:assert/strict';
import { Given } from '@cucumber/cucumber';
import { SkillContext } from 'inline-tool-executor';
import { startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

/** After whatever an earlier step gave `host.meanwhile()` to do. */
Given('host.meanwhile\\() runs the python tool {code} in a writable context', async function (this: Scenario, code) {
  const context = await SkillContext.open({ sandboxDir: this.sandboxDir, writable: true });
  this.defer(() => context.close());
  const first = this.call.functions?.meanwhile as (() => unknown) | undefined;
  const meanwhile = async () => {
    await first?.();
    const { error, value } = await this.createExecutor().execute({ code }, context);
    return error ?? value;
  };
  this.call.functions = { meanwhile };
});

Given('a host was killed during a {access} call', async function (this: Scenario, writable) {
  const { signal, stderr } = await startHost(
    this,
    `const context = await SkillContext.open({ sandboxDir, writable: ${writable} });
    const functions = { die: () => process.kill(process.pid, 'SIGKILL') };
    const code = '${writable ? 'open("half", "w"); ' : ''}host.die()';
    await new InlineToolExecutor({ isolation: 'landlock', spares: 0 }).execute({ code }, context, { functions });`,
  );
  assert.equal(signal, 'SIGKILL', stderr);
});
