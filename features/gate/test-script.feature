Feature: A package's test script
  The scripts of a package.json can hold any command, so the gate never runs them. It reads them, to learn which files
  are tests and how they load.

  Rule: The files that a script gives to its runner are tests

    @slow
    Scenario Outline: mocha's files are those that its script or its settings name
      Given the project's runner mocha is installed
      And a project with these files:
        """
        package.json: '{ "scripts": { "test": "<script>" }<more> }'
        <settings>: '<text>'
        test/a.js: it('a', () => {});
        <file>: it('b', () => { throw new Error('wrong sum'); });
        test/unit/left-out.ts: throw new Error('not a test');
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, 1 failed
      And the verdict has an error that mentions "<file>" and "wrong sum"

      Examples:
        | script                    | more                             | settings      | text                         | file           |
        | mocha --recursive         |                                  | notes.txt     |                              | test/unit/b.js |
        | mocha                     |                                  | .mocharc.json | { "recursive": true }        | test/unit/b.js |
        | mocha                     | , "mocha": { "recursive": true } | notes.txt     |                              | test/unit/b.js |
        | mocha -R dot test checks/ |                                  | notes.txt     |                              | checks/b.js    |
        | mocha --config m.yml      |                                  | m.yml         | spec: ["test", "it/**/*.js"] | it/deep/b.js   |

    @slow
    Scenario Outline: Node's files are those that it would find, or that the script names
      Given the file "package.json":
        """
        { "scripts": { "test": "<script>" } }
        """
      And a passing test in "test/a.test.js"
      And a failing test in each of "<files>, src/latest.js, test/types.test-d.ts"
      And the file "test/helper.js" with "module.exports = 1"
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, <count> failed

      Examples:
        | script                                   | files                                          | count |
        | node --test 2>&1                         | test/b.js, test/unit/c.mjs, test.js, d-test.js | 4     |
        | tsc && node --test checks src 'it/*.mjs' | checks/deep/b_test.js, it/c.mjs                | 2     |

    Scenario: A place in a script is also the path of that very name
      Given the file "package.json":
        """
        { "scripts": { "test": "node --test 'app/[...slug]' 'a (b (c))/*.js'" } }
        """
      And a passing test in each of "app/[...slug]/test.js, a (b (c))/d.js"
      When I ask the gate for a verdict
      Then the gate says "pass" with 2 passed, 0 failed

  Rule: Nothing else in a script makes a file a test

    @slow
    Scenario: A script that only mentions a runner, starts a server or calls itself adds no test
      Given a project with these files:
        """
        package.json: '{ "scripts": { "lint": "eslint test/mocha src", "start": "node src/a.js", "test": "npm test" } }'
        src/a.js: require('assert').fail();
        """
      And a passing test in "a.test.js"
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed

    Scenario: A file that Node would run for its name alone is still source
      Given the file "package.json":
        """
        { "scripts": { "test": "node --test" } }
        """
      And a draft for the gate that writes { test.js: "test('a', () => {})", src/ab-test.js: "1" }
      When I send the draft through the gate
      Then the gate holds the draft back as "needs-tests" after 0 attempts
      And the outcome has { missingTests: [{ source: src/ab-test.js }] }

    @slow
    Scenario: A file of tests that nothing names is pointed out
      Given a passing test in "test/a.test.js"
      And a failing test in each of "test/b.mjs, test/fixtures/c.mjs"
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed
      And the verdict has a warning that mentions "test/b.mjs" and "not run"
      And the verdict has no warning that mentions "fixtures"

  @slow
  Rule: Options for loading are kept, and a warning names those that are left out

    Scenario Outline: Options that say how the tests load are kept
      Given the project's runner <runner> is installed
      And a project with these files:
        """
        package.json: '{ "scripts": { "test": "<script>" } }'
        setup.js: process.env.READY = 'yes';
        setup.env: READY=yes
        vt.mjs: 'export default { test: { globals: true, setupFiles: "setup.js" } };'
        j.json: '{ "setupFiles": ["./setup.js"] }'
        a.test.js: <it>('a', () => require('assert').equal(process.env.READY, 'yes'));
        """
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed
      And the verdict has no warning

      Examples:
        | runner | script                                               | it                   |
        | node   | node --require ./setup.js --test                     | require('node:test') |
        | node   | node --test --import=./setup.js --test-reporter spec | require('node:test') |
        | node   | c8 node --env-file setup.env --test                  | require('node:test') |
        | mocha  | mocha --file ./setup.js -t 9000 --exit               | it                   |
        | jest   | jest -c j.json --coverage                            | it                   |
        | vitest | vitest run -c vt.mjs                                 | it                   |

    Scenario: What the gate leaves out of the script is named
      Given the project's runner mocha is installed
      And a project with these files:
        """
        package.json: '{ "scripts": { "test": "MODE=test mocha --grep fast --odd" } }'
        test/a.js: it('slow', () => {});
        """
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed
      And the verdict has a warning that mentions "package.json" and "MODE=test" and "--grep fast" and "--odd"
