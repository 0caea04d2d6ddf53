Feature: The shape of the code
  Each folder imports only those before it, so that a reader can take them one at a time, and the core loads no optional
  part. A cell is apart from its job, so that it can be given another.

  Rule: The linter holds the order of folders

    @slow
    Scenario Outline: An import across folders
      Then the linter <verdict> an import of "<module>" in "<file>"

      Examples:
        | verdict | module                        | file                             |
        | allows  | ../cell/cell.js               | src/executor/call.ts             |
        | refuses | ../executor/call.js           | src/cell/cell.ts                 |
        | refuses | ../../workspace/context.js    | src/cell/job/job.ts              |
        | refuses | ./skills/index.js             | src/index.ts                     |
        | allows  | ../../suite/index.js          | src/cli/commands/suite.ts        |
        | refuses | ../../cli/print.js            | src/suite/reports/terminal.ts    |
        | refuses | ../executor/call.js           | src/gate/index.ts                |

    @slow
    Scenario: A cycle is refused, though it is only of types
      Given the file "src/a.ts" with "import type { B } from './b.js'; export interface A { b: B }"
      And the file "src/b.ts" with "import type { A } from './a.js'; export interface B { a: A }"
      Then running `{project}/node_modules/.bin/depcruise --config {project}/.dependency-cruiser.json src | grep -c no-import-cycle` prints "1"

  Rule: A cell outlasts a job that keeps it

    @every-backend
    Scenario: A runner that reports a job done is handed another
      When a host runs:
        """
        const load = (path) => import(`{project}/dist/${path}.js`);
        const { targets } = await load('workspace/target');
        const { FactoryCache } = await load('executor/factories');
        const { Machine } = await load('executor/machine');
        const { parseCallOptions, parseExecutorOptions } = await load('executor/options');
        const { planCell } = await load('executor/plan');
        const { acceptRequest, toJob } = await load('executor/request');

        const context = await SkillContext.open({ sandboxDir });
        const [workspace, cache] = [targets.get(context), new FactoryCache()];
        const [settings, call] = [parseExecutorOptions({ isolation }), parseCallOptions()];
        const code = `
        import os
        for count in (1, 2, 3):
            print("job", count)
            os.write(4, b'{"type":"done"}' + bytes([10]))
            while not os.read(3, 1 << 16).endswith(bytes([10])): pass
        `;
        const request = await acceptRequest({ code }, workspace.settings, settings.limits, call);
        const [snapshot, factories] = [workspace.snapshot(), await cache.open(workspace.settings.stateDir)];
        const { spec, source } = await planCell(request.permissions, { workspace, snapshot }, new Machine(settings), factories);

        const cell = await factories.cells.start(spec, source, snapshot);
        const job = { ...toJob(request, { code }, call), keepsCell: true };
        const runs = [await cell.run(job), await cell.run(job)];
        console.log(runs.map(({ stdout }) => stdout.trim()).join(', '), cell.process.hasExited ? 'dead' : 'alive');

        await cell.dispose();
        factories[Symbol.dispose]();
        await cache.close();
        await context.close();
        """
      Then the host prints "job 1, job 2 alive"
