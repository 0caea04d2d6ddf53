@every-backend
Feature: JavaScript and TypeScript tools
  A tool may be written as an ES module, as CommonJS or as a mix of both, with await and return at its top level.
  TypeScript has its types stripped, and is not checked.

  Background:
    Given a writable skill context

  Rule: A tool takes input, and returns a value from its top level or from an entry function

    Scenario: import, require, await and return in one tool
      Given a javascript tool:
        """
        const text = await readFile('/dev/stdin', 'utf8');
        import { readFile } from 'node:fs/promises';
        import * as path from 'node:path';
        require('node:fs').writeFileSync('out.txt', text);
        const words = { import: () => 'import x from "y"' };
        return [input_data, process.argv.slice(2), process.env.MODE, path.sep, words.import(), typeof import.meta.url];
        """
      And the call has { input: 1, args: [a], stdin: piped, env: { MODE: fast } }
      When I execute the inline tool
      Then the call returns [1, [a], fast, /, 'import x from "y"', string]
      And "out.txt" holds "piped"

    @slow
    Scenario Outline: Entry functions
      Given a <language> tool `<code>`
      And the tool has { entry: <entry> }
      And the call has { input: 20 }
      When I execute the inline tool
      Then the call returns 21

      Examples:
        | language   | code                                                        | entry   |
        | javascript | function run(n) { return n + 1 }                            | run     |
        | javascript | export default async (n) => n + 1                           | default |
        | javascript | export default function named(n) { return n + 1 }           | default |
        | javascript | module.exports = (n) => n + 1                               | default |
        | javascript | exports.run = (n) => n + 1                                  | run     |
        | javascript | module.exports = { one: 1, run(n) { return n + this.one } } | run     |
        | javascript | function escape(n) { return n + 1 }                         | escape  |
        | javascript | const inner = (n) => n + 1; export { inner as run }         | run     |
        | typescript | export const run = (n: number): number => n + 1             | run     |

    Scenario: Values have one JSON form
      When I run the javascript tool `return [new Set([1]), new Map([['a', 2n]]), new Date(0), new Uint8Array([7]), undefined]`
      Then the call returns [[1], { a: 2 }, "1970-01-01T00:00:00.000Z", [7], null]

    Scenario Outline: What JavaScript itself defines is no entry
      Given a javascript tool `const other = 1`
      And the tool has { entry: <entry> }
      When I execute the inline tool
      Then the call fails with "invalid-tool" and says "no function named"

      Examples:
        | entry    |
        | escape   |
        | toString |
        | require  |

  Rule: Modules are found as Node finds them

    Scenario Outline: A script with its siblings and its skill's own node_modules
      Given the file "{skill}/node_modules/shout/index.js" with "module.exports = (text) => text.toUpperCase()"
      And the file "{skill}/scripts/<sibling>" with "<library>"
      And the file "{skill}/scripts/<script>" with "<code>"
      And the tool is { root: "{skill}", script: "scripts/<script>" }
      And the call has { readPaths: ["{skill}"] }
      When I execute the inline tool
      Then the call prints "HI"

      Examples:
        | sibling  | library                          | script   | code                                                                                   |
        | word.mjs | export const word = 'hi'         | main.mjs | import shout from 'shout'; import { word } from './word.mjs'; console.log(shout(word)) |
        | word.js  | exports.word = 'hi'              | main.js  | if (require.main === module) console.log(require('shout')(require('./word').word))     |
        | word.ts  | export const word: string = 'hi' | main.ts  | import shout from 'shout'; import { word } from './word.js'; console.log(shout(word))  |

    Scenario: Code finds the sandbox's packages
      Given the file "node_modules/answer/index.js" with "module.exports = 42"
      When I run the javascript tool `import answer from 'answer'; return [answer, require('answer')]`
      Then the call returns [42, 42]

    Scenario: A script that its sibling requires back runs once
      Given the file "{skill}/back.js" with "module.exports = require('./main').word"
      And the file "{skill}/main.js" with "console.log('ran'); exports.word = 'hi'; console.log(require('./back'))"
      And the tool is { root: "{skill}", script: "main.js" }
      And the call has { readPaths: ["{skill}"] }
      When I execute the inline tool
      Then the result's stdout is "ran\nhi\n"

    Scenario: import.meta.resolve leaves a built-in module its name
      When I run the javascript tool `return [import.meta.resolve('fs'), import.meta.resolve('node:fs')]`
      Then the call returns ["node:fs", "node:fs"]

  Rule: An error is told in the tool's own lines

    Scenario Outline: An error has its true line, and no frame of ours
      Given a <language> tool:
        """
        import {
          sep,
        } from 'node:path';
        <line four>
        function fail() {

          throw new TypeError(`on seven ${sep}`);
        }
        fail();
        """
      When I execute the inline tool
      Then the call fails with "exception" and says "TypeError: on seven /"
      And the traceback's frames are "<file>:7, <file>:9"
      And the result's error.traceback contains "throw new TypeError"

      Examples:
        | language   | line four                     | file    |
        | javascript | // a comment                  | tool.js |
        | typescript | interface Shape { x: number } | tool.ts |

    Scenario Outline: Ways to end badly
      When I run the <language> tool `<code>`
      Then the call fails with "<error>" and says "<words>"

      Examples:
        | language   | code                                          | error          | words                     |
        | javascript | 1;\nconst = 2                                 | exception      | (line 2, column 7)        |
        | typescript | 1;\nconst x: = 2                              | exception      | (line 2, column 10)       |
        | javascript | setTimeout(() => { throw new Error('late') }) | exception      | late                      |
        | javascript | Promise.reject(new Error('unhandled'))        | exception      | unhandled                 |
        | javascript | await new Promise(() => {})                   | exception      | nothing is left           |
        | javascript | import { nope } from 'node:fs'; nope()        | exception      | "nope"                    |
        | javascript | process.exit(3)                               | exit           | code 3                    |
        | javascript | process.exitCode = 4                          | exit           | code 4                    |
        | javascript | return { rows: [NaN] }                        | invalid-output | value.rows[0]: NaN        |
        | javascript | return [new Date('x')]                        | invalid-output | value[0]: an invalid date |
        | typescript | namespace A { export const b = 1 }            | exception      | namespace that holds code |
        | javascript | return 2n ** 53n + 1n                         | invalid-output | beyond 2^53               |

  Rule: A tool ends when plain node would, or when its time is up

    Scenario: Timers and exit hooks finish, as under plain node
      When I run the javascript tool `process.on('exit', () => console.log('hook')); setTimeout(() => console.log('timer'), 20); return 1`
      Then the result's stdout is "timer\nhook\n"

    @slow
    Scenario: A busy loop times out with its output
      Given a javascript tool `console.log('x'.repeat(200000) + 'step 1'); for (;;);`
      And the call has { limits: { timeoutMs: 1500 } }
      When I execute the inline tool
      Then the call fails with "timeout"
      And the result's stdout contains "step 1"

  Rule: Only types are stripped from TypeScript

    Scenario: A namespace that holds only types is stripped
      When I run the typescript tool `namespace A { export type B = 1; interface C { d: () => { let: 1 } } /* a note */ }; declare namespace E { const f: 1 }; return 'namespace G { h }'`
      Then the call returns "namespace G { h }"
