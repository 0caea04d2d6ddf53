Feature: Related tests
  testAndCommit() starts with the tests that answer for the source that a draft changes: an attempt's testFiles.
  Source that no test answers for does not land. In what a draft writes, null deletes the file.

  Rule: A test is related to a source by its name, its imports or its package

    @slow
    Scenario Outline: Tests are related by each language's conventions
      Given a passing test in "<test>"
      And a failing test in "<unrelated>"
      And a draft for the gate that writes { <source>: "1" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the last attempt has { testFiles: [<test>] }

      Examples:
        | source            | test                           | unrelated                 |
        | src/foo/bar.ts    | test/unit/foo/bar.test.ts      | test/unit/baz/bar.test.ts |
        | src/bar.js        | src/bar.spec.js                | src/barn.spec.js          |
        | lib/bar.mjs       | lib/__tests__/bar.js           | test_bar.py               |
        | src/cart/index.js | test/cart.test.js              | test/shop.test.js         |
        | src/pkg/bar.py    | tests/test_bar.py              | tests/test_foo.py         |
        | pkg/foo/bar.py    | tests/unit/foo/test_bar.py     | tests/baz/test_bar.py     |
        | bar.py            | bar_test.py, tests/test_bar.py | bar.test.js               |
        | a/src/util.js     | a/test/util.test.js            | b/test/util.test.js       |

    @slow
    Scenario: Where no name matches, the tests that import the file answer for it
      Given a failing test in "tests/test_other.py"
      And a project with these files:
        """
        tests/test_all.py: |
          import unittest
          from shop import cart, tax
          class All(unittest.TestCase):
              def test_rate(self): assert tax.RATE == 2
        all.test.js: require('assert').equal(require('./lib/tax'), 2);
        shop/cart.py: ''
        """
      And a draft for the gate that writes { shop/tax.py: RATE = 2, lib/tax.js: module.exports = 2 }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the last attempt has { testFiles: [all.test.js, tests/test_all.py] }

    Scenario: A test that imports the file runs beside the one that is named after it
      Given a passing test in "tests/test_price.py"
      And the file "tests/test_price_total.py" with "import price; assert price.TOTAL == 6"
      And the file "price.py" with "TOTAL = 6"
      And a draft for the gate that writes { price.py: TOTAL = 5 }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the last attempt has { testFiles: [tests/test_price.py, tests/test_price_total.py] }

    @needs-go @needs-cargo @slow
    Scenario: A Go file is tested with its package, and a Rust file with its crate
      Given a project for cargo test with a test that passes
      And a project with these files:
        """
        go.mod: "module example.test/it\ngo 1.19"
        a/all_test.go: 'package a; import "testing"; func TestA(t *testing.T) { _ = Answer }'
        b/b_test.go: 'not Go'
        """
      And a draft for the gate that writes { a/answer.go: "package a; const Answer = 42", src/more.rs: "//" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the last attempt has { testFiles: [Cargo.toml, a/all_test.go] }

    @slow
    Scenario: A test that the draft changes beside the source runs too
      Given a passing test in "test_a.py"
      And a draft for the gate that writes { a.py: "1", test_b.py: "1 / 0" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt

    @slow
    Scenario: Deleting a file runs all the tests of its language
      Given a project with these files:
        """
        old.py: ''
        test_new.py: import old
        """
      And a draft for the gate that writes { old.py: null }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt

  Rule: Changed source needs a test that runs

    Scenario: Source with no tests names the files to write
      Given a passing test in "tests/test_a.py"
      And a draft for the gate that writes { a.py: "1", src/foo/bar.ts: x, src/app.config.js: x, shop/tax.py: x, cmd/run.go: x }
      When I send the draft through the gate
      Then the gate holds the draft back as "needs-tests" after 0 attempts
      And the outcome has { missingTests: [{ test: cmd/run_test.go }, { test: tests/shop/test_tax.py }, { test: test/unit/app.config.test.js }, { source: src/foo/bar.ts, test: test/unit/foo/bar.test.ts }] }
      And the outcome's summary contains "write test/unit/foo/bar.test.ts"

    @slow
    Scenario: A test file with no test in it does not count
      Given a passing test in "test_a.py"
      And a draft for the gate that writes { a.py: "1", b.py: "1", test_b.py: "# later" }
      When I send the draft through the gate
      Then the gate holds the draft back as "needs-tests" after 1 attempt
      And the outcome has { missingTests: [{ source: b.py, test: test_b.py }] }

    @needs-cargo @slow
    Scenario: A crate with no test in it does not count
      Given a project for cargo test with a test that passes
      And a draft for the gate that writes { src/lib.rs: "pub fn f() {}" }
      When I send the draft through the gate
      Then the gate holds the draft back as "needs-tests" after 1 attempt
      And the outcome's summary contains "tests/lib.rs"

    @slow
    Scenario Outline: A file that looks like a test is source if it has a test of its own
      Given the file "<test>" with "<code>"
      And a draft for the gate that writes { <source>: "x = 2" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt

      Examples:
        | source                  | test                      | code                                                  |
        | spec/parser.py          | tests/test_all.py         | from spec.parser import x; assert x == 1              |
        | src/gate/test_runner.py | tests/test_test_runner.py | from gate.test_runner import x; assert x == 1         |
        | spec/parser.js          | test/parser.test.js       | require('../spec/parser'); require('assert')(x === 1) |

  @slow
  Rule: What is not source needs no test

    Scenario Outline: Changes to tests, docs or configuration alone are skipped, and commit
      Given a failing test in "tests/test_a.py"
      And a draft for the gate that writes <files>
      When I send the draft through the gate
      Then the gate commits the draft as "skipped" after 0 attempts
      And ".aiwg" does not exist

      Examples:
        | files                                                                  |
        | { tests/test_a.py: x, tests/helper.py: x, a.test.ts: x, a_test.go: x } |
        | { README.md: x, docs/conf.py: x }                                      |
        | { package.json: x, vite.config.ts: x, setup.py: x, Cargo.toml: x }     |

    Scenario: A new empty file needs no test, but must not hide a module
      Given a project with these files:
        """
        price.py: TOTAL = 6
        shop.py: from price import TOTAL
        test_shop.py: import shop
        """
      And a draft for the gate that writes { cart/__init__.py: "" }
      When I send the draft through the gate
      Then the gate commits the draft as "skipped" after 0 attempts
      Given a draft for the gate that writes { price/__init__.py: "" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt

  Rule: The host's patterns replace the rule for what is source

    @slow
    Scenario: Patterns say what counts as source
      Given a failing test in "test_a.py"
      And a draft for the gate that writes { scripts/a.py: "1", src/generated/b.py: "1" }
      When I send the draft through the gate with { patterns: ["src/**", "!src/generated/**"] }
      Then the gate commits the draft as "skipped" after 0 attempts
      Given a draft for the gate that writes { src/query.sql: select }
      When I send the draft through the gate with { patterns: ["src/**"] }
      Then the gate holds the draft back as "escalated" after 1 attempt

    @slow
    Scenario Outline: A pattern takes all that a folder holds, and one without a slash matches at any depth
      Given a failing test in "tests/test_price.py"
      And a draft for the gate that writes { src/shop/price.py: "1" }
      When I send the draft through the gate with { patterns: ["<pattern>"] }
      Then the gate holds the draft back as "escalated" after 1 attempt

      Examples:
        | pattern    |
        | src        |
        | src/       |
        | ./src/shop |
        | .          |
        | *.py       |

    Scenario Outline: A pattern also stands for the path of that very name
      Given a draft for the gate that writes { "<folder>/price.py": "1" }
      When I send the draft through the gate with { patterns: ["<pattern>"] }
      Then the gate holds the draft back as "needs-tests" after 0 attempts
      When I send the draft through the gate with { patterns: [., "!<pattern>"] }
      Then the gate commits the draft as "skipped" after 0 attempts

      Examples:
        | pattern            | folder        |
        | app/[...slug]      | app/[...slug] |
        | app/[...slug]/*.py | app/[...slug] |
        | a (b (c))          | a (b (c))     |
        | src//keys          | src/keys      |

    Scenario: Code that no pattern takes is named
      Given a draft for the gate that writes { src/price.py: "1" }
      When I send the draft through the gate with { patterns: ["scr/**"] }
      Then the gate commits the draft as "skipped" after 0 attempts
      And the outcome's warnings contains "patterns"
      And the outcome's warnings contains "src/price.py"

  Rule: The gate takes only work that it can hold back

    Scenario: Only a draft can be sent
      When I try to send the context through the gate
      Then it throws "invalid-option" and says "context.draft()"
