Feature: The whole suite runs before a draft is committed
  The related tests make repair rounds quick, but no rule finds every test that an edit can break. So testAndCommit()
  then runs them all, and compares with a run without the draft: only what the edit breaks holds it back.

  Background:
    Given a project with these files:
      """
      lib/tax.js: module.exports = 2;
      lib/tax.test.js: require('node:test')('is a number', () => require('assert')(require('./tax') > 0));
      """

  Rule: An edit that breaks any test is not committed

    @every-backend
    Scenario: The test reaches the file through its package
      Given a project with these files:
        """
        package.json: '{ "name": "shop", "main": "lib/tax.js" }'
        test/shop.test.js: require('node:test')('rate', () => require('assert').equal(require('..'), 2));
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the last attempt has { testFiles: [lib/tax.test.js] }
      And the verdict has an error that mentions "rate (test/shop.test.js)" and "3 == 2"

    @slow
    Scenario: The test reaches the file through a workspace's link
      Given the file "web/shop.test.js" with "require('assert').equal(require('@shop/lib/tax'), 2)"
      And someone runs `mkdir -p node_modules/@shop; ln -s ../../lib node_modules/@shop/lib`
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "web/shop.test.js" and "3 == 2"

    @slow
    Scenario Outline: Only a script or a runner's settings name the test
      Given the project's runner <runner> is installed
      And a project with these files:
        """
        package.json: '{ "main": "lib/tax.js", "scripts": { "test": "<test>", "unit": "<unit>" } }'
        jest.config.json: '{ "testMatch": ["**/checks/*.js"] }'
        vt.mjs: 'export default { test: { globals: true, include: ["checks/*.js"] } };'
        checks/rate.js: <it>('rate', () => require('assert').equal(require('..'), 2, 'wrong rate'));
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "rate (checks/rate.js)" and "wrong rate"

      Examples:
        | runner | test                                | unit                       | it                   |
        | node   | npm run unit                        | node --test checks/rate.js | require('node:test') |
        | node   | node --test lib                     | node --test checks/*.js    | require('node:test') |
        | node   | node --test lib && npm run unit     | node checks/rate.js        | require('node:test') |
        | node   | npm run unit                        | cd checks; node --test r*  | require('node:test') |
        | node   | (cd checks && node --test r*)       | true                       | require('node:test') |
        | node   | (cd lib; true) && npm run unit      | node --test checks/rate.js | require('node:test') |
        | node   | (cd lib; true); node checks/rate.js | true                       | require('node:test') |
        | node   | cd $PWD; node checks/rate.js        | true                       | require('node:test') |
        | mocha  | cd checks && mocha rate.js          | true                       | it                   |
        | mocha  | npm run -s unit -- checks           | mocha                      | it                   |
        | mocha  | run-s lint unit                     | mocha -u tdd checks        | test                 |
        | jest   | yarn unit                           | jest                       | it                   |
        | vitest | pnpm run unit                       | vitest run -c vt.mjs       | it                   |

    @slow
    Scenario Outline: What broke the test is no source
      Given a project with these files:
        """
        package.json: '{ "main": "lib/tax.js" }'
        rates.json: '2'
        test/helper.js: module.exports = require('../rates.json');
        test/shop.test.js: require('node:test')('rate', () => require('assert').equal(require('..'), require('./helper')));
        """
      And a draft for the gate that writes <files>
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "rate (test/shop.test.js)"

      Examples:
        | files                                  |
        | { rates.json: "3" }                    |
        | { package.json: "{}" }                 |
        | { test/helper.js: module.exports = 3 } |

    @slow
    Scenario: A test that only the whole suite found joins the related ones, and cannot be deleted
      Given the file "shop.test.js" with "require('assert').equal(require('./lib/' + 'tax'), 2)"
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      And a repair that writes { lib/tax.js: module.exports = 4 }
      And a repair that writes { shop.test.js: null }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 3 attempts
      And the outcome has { attempts: [{ ranWholeSuite: true }, { testFiles: [lib/tax.test.js, shop.test.js] }, {}] }
      And the verdict has an error that mentions "shop.test.js" and "Put it back"

    @slow
    Scenario Outline: The next repair cannot remove such a test, though all that is left is related
      Given the file "shop.test.js" with "require('node:test')('rate', () => require('assert').equal(require('./lib/' + 'tax'), 2))"
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      And a repair that writes { shop.test.js: <text> }
      When I send the draft through the gate with { maxAttempts: 2 }
      Then the gate holds the draft back as "escalated" after 2 attempts
      And the verdict has an error that mentions "rate (shop.test.js)" and "Put it back"

      Examples:
        | text                                |
        | null                                |
        | "require('node:test').skip('rate')" |

    @slow
    Scenario: While a related test fails, the others wait
      Given a passing test in "other.test.js"
      And a draft for the gate that writes { lib/tax.js: module.exports = 0 }
      And a repair that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts
      And the outcome has { attempts: [{ ranWholeSuite: false, verdict: { tests: { total: 1 } } }, { ranWholeSuite: true, verdict: { tests: { total: 2 } } }] }

  @slow
  Rule: An edit that makes a test skip itself has broken it

    Scenario Outline: The edit is to source or to data
      Given a project with these files:
        """
        on.json: 'true'
        shop.test.js: "require('node:test')('rate', { skip: require('./lib/tax') > 2 || !require('./on.json') }, () => {})"
        """
      And a draft for the gate that writes <files>
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "rate (shop.test.js)" and "skipped"

      Examples:
        | files                              |
        | { lib/tax.js: module.exports = 3 } |
        | { on.json: "false" }               |

    @needs-pytest
    Scenario: A whole file skips itself
      Given a project for pytest with a test that passes
      And a project with these files:
        """
        price.py: ''
        test_shop.py: "import pytest\npytest.importorskip('pri' + 'ce')\ndef test_rate(): pass"
        """
      And a draft for the gate that writes { price.py: null }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "test_rate" and "skipped"

    Scenario: A skip that the draft writes is named, and an old one does not block
      Given a passing test in "shop.test.js"
      And the file "old.test.js" with "require('node:test').skip('old')"
      And a draft for the gate that writes { lib/tax.js: module.exports = 3, shop.test.js: "require('node:test').skip('it')" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome's warnings contains "skips 1 of the tests"
      And the outcome's warnings contains "it (shop.test.js)"

  Rule: An edit to data or configuration needs evidence too, where there can be any

    @slow
    Scenario: The files never hold still
      Given a draft for the gate that writes { rates.json: "3" }
      When something keeps changing "dev.log"
      And I send the draft through the gate
      Then the outcome has { status: unable_to_evaluate, committed: false }
      And the outcome's summary contains "dev.log"

    @slow
    Scenario: Only the files without the draft never hold still
      Given a project with these files:
        """
        rates.json: '2'
        dev.log: ''
        shop.test.js: require('assert').equal(require('./rates.json'), 2);
        """
      And a draft for the gate that writes { rates.json: "3", dev.log: mine }
      When something keeps changing "dev.log"
      And I send the draft through the gate
      Then the outcome has { status: unable_to_evaluate, committed: false }
      And the outcome's summary contains "dev.log"

    @slow
    Scenario: An old failure keeps other tests from running
      Given a project for unittest with a test that quits and one that passes
      And a draft for the gate that writes { rates.json: "3" }
      When I send the draft through the gate
      Then the gate holds the draft back as "unable_to_evaluate" after 1 attempt

    Scenario: Without a sandbox there can be none
      Given an executor with { isolation: none }
      And a draft for the gate that writes { rates.json: "3" }
      When I send the draft through the gate
      Then the gate commits the draft as "skipped" after 0 attempts
      And the outcome's warnings contains "No sandbox"

    @slow
    Scenario: Without a toolchain there can be none
      Given the file "jest.config.js" with ""
      And the file "a.test.js" with ""
      And a draft for the gate that writes { rates.json: "3" }
      When I send the draft through the gate
      Then the gate commits the draft as "skipped" after 0 attempts
      And the outcome's warnings contains "No toolchain"

  @slow
  Rule: The signal holds until the commit

    Scenario: The commit waits for a host that is stopped
      Given someone runs `rm lib/tax.test.js`
      And a draft for the gate that writes { README.md: Taxes }
      And another host, with another state folder, is stopped while it holds the lock
      And the gate will be cancelled once it commits
      When I send the draft through the gate
      Then the gate holds the draft back as "unable_to_evaluate" after 0 attempts
      And the outcome's summary contains "cancelled"
      And the stopped host goes on

  @slow
  Rule: A test that failed before the edit does not block, and is named

    @every-backend
    Scenario Outline: An old failure is excused, related or not, and however it fails
      Given a web server on the host for the project's tests to call
      And the file "<file>":
        """
        <code>
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome has { alreadyFailing: [{ test: <test>, file: <file> }] }
      And the outcome's warnings contains "failed before the edit"
      And the outcome's warnings contains "<file>"
      And the outcome's summary contains "1 failed"
      And the outcome's summary contains "<file>"

      Examples:
        | file        | test        | code                                                                                |
        | old.test.js | old         | require('node:test')('old', () => require('assert').equal(require('./lib/tax'), 9)) |
        | old.test.js | old         | require('node:test')('old', () => fetch('http://127.0.0.1:{port}'))                 |
        | test_old.py | test_old.py | import gone                                                                         |

    Scenario: It excuses no other test of its file, and repairs hear only of that one
      Given the file "shop.test.js":
        """
        const [test, assert] = [require('node:test'), require('assert')];
        test('old', () => assert.fail());
        test('rate', () => assert(require('./lib/tax') < 4));
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 4 }
      And a repair that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts
      And the feedback has { attempt: 1, failures: [{ test: rate }] }

    Scenario: For a bug fix, the host can have every related test pass
      Given the file "rate.test.js" with "require('assert').equal(require('./lib/tax'), 9)"
      And a failing test in "old.test.js"
      And a draft for the gate that writes { lib/tax.js: module.exports = 8 }
      And a repair that writes { lib/tax.js: module.exports = 9 }
      When I send the draft through the gate with { relatedMustPass: true }
      Then the gate commits the draft as "passed" after 2 attempts
      And the outcome has { alreadyFailing: [{ file: old.test.js }] }

    Scenario: A file that fails to load does not let a repair delete a test elsewhere
      Given the file "old.test.js" with "require('./lib/tax'); require('./gone')"
      And the file "shop.test.js" with "require('assert').equal(require('./lib/tax'), 2)"
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      And a repair that writes { shop.test.js: null }
      When I send the draft through the gate with { maxAttempts: 2 }
      Then the gate holds the draft back as "escalated" after 2 attempts
      And the verdict has an error that mentions "shop.test.js" and "Put it back"

    Scenario: A source whose tests all fail has nothing to vouch for it
      Given a failing test in "test_price.py"
      And a draft for the gate that writes { price.py: "1" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt

    Scenario: A failure that now hides a test which passed is the edit's
      Given the file "shop.test.js":
        """
        const test = require('node:test');
        if (require('./lib/' + 'tax') === 2) test('rate', () => {});
        test('quits', () => new Promise(() => setTimeout(process.exit, 200, 1)));
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the verdict has an error that mentions "shop.test.js"

    Scenario: One that ends its runner leaves the tests behind it unjudged
      Given a project for unittest with a test that quits and one that passes
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "unable_to_evaluate" after 1 attempt
      And the outcome's summary contains "test_0_quits"
      And the outcome's summary contains "keeps other tests from running"

  @slow
  Rule: Warnings reach the caller

    Scenario: Files that did not run, and options that were left out, are named
      Given a project with these files:
        """
        package.json: '{ "scripts": { "test": "MODE=test node --test lib" } }'
        specs/rate.js: it('rate', () => {});
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome's warnings contains "specs/rate.js"
      And the outcome's warnings contains "MODE=test"

    Scenario: Commands under the test script that gave no test file are named
      Given a project with these files:
        """
        package.json: '{ "scripts": { "test": "node --test lib 2>&1 && npm run unit && sh more.sh", "unit": "node checks/x.js" } }'
        checks/x.js: throw new Error('bad');
        """
      And a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome's warnings contains "package.json, and they were not run: node checks/x.js; sh more.sh"

    Scenario: Tests that cannot be run block only an edit in their own language
      Given the file "web/jest.config.js" with ""
      And the file "web/a.test.js" with ""
      And a passing test in "test_price.py"
      And a draft for the gate that writes { price.py: "1" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome's warnings contains "No toolchain"
      And the outcome's warnings contains "jest"
      Given a draft for the gate that writes { lib/tax.js: module.exports = 3 }
      When I send the draft through the gate
      Then the gate holds the draft back as "unable_to_evaluate" after 1 attempt

    Scenario: A new test may land before its code, and is named
      Given a draft for the gate that writes { test_price.py: import price }
      When I send the draft through the gate
      Then the gate commits the draft as "skipped" after 0 attempts
      And the outcome's warnings contains "test_price.py"
