Feature: The shape of the code
  Each folder imports only those before it, so that a reader can take them one at a time, and the core loads no optional
  part.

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
