Feature: Finding tests, and choosing their runner
  runTests() needs no settings. It finds a project's tests by each language's conventions, and gives each file to the
  runner that the project itself would use.

  Rule: A file is a test by its name or its place

    Scenario: Python tests are found by their names, or by lying under tests/
      Given a passing test in each of "test_a.py, b_test.py, tests/checks.py, tests/one/test_same.py, tests/two/test_same.py, my dir/test-ish_test.py"
      And a failing test in each of "testing.py, contest_a.py, tests/fixtures/test_broken.py"
      When I ask the gate for a verdict
      Then the gate says "pass" with 6 passed, 0 failed

    @slow
    Scenario: Node tests are found in every dialect
      Given a passing test in each of "a.test.js, b.spec.js, __tests__/c.js, d.test.mjs, e.test.cjs, f.test.ts, g.spec.mts, h.test.cts, [id] -x.test.js"
      And a failing test in each of "test.js, latest.js, types.test.d.ts"
      When I ask the gate for a verdict
      Then the gate says "pass" with 9 passed, 0 failed

    @slow
    Scenario: Dependency folders are not searched
      Given a passing test in "test_a.py"
      And a failing test in each of "node_modules/x/x.test.js, .venv/lib/test_x.py, env/lib/test_x.py, vendor/test_x.py, lib/site-packages/test_x.py, .git/test_x.py, deps/test_x.py, dist/x.test.js"
      And the file "env/pyvenv.cfg" with ""
      And the file "package.json" with "{}"
      When I ask the gate for a verdict with { layers: [{ path: deps, language: python }] }
      Then the gate says "pass" with 1 passed, 0 failed

    Scenario: Without test files nothing runs, whatever the source says of tests
      Given a failing test in "main.py"
      And the file "tests/data.json" with "{}"
      When I ask the gate for a verdict with { recordDir: "{outside}" }
      Then the verdict is exactly { status: unable_to_evaluate, evaluator_pass: false, findings: [], summary: No test files found in artifact, tests: { total: 0, passed: 0, failed: 0, skipped: 0 } }
      And the tracker's records are []
      And running `ls -A {outside}` prints ""

  Rule: The host can choose the tests, and only its own mistake throws

    @slow
    Scenario: The host can choose files and folders
      Given a passing test in each of "check.py, tests/unit/test_a.py, tests/unit/b.test.js"
      And a failing test in "tests/test_c.py"
      When I ask the gate for a verdict with { files: [./check.py, tests/unit/] }
      Then the gate says "pass" with 3 passed, 0 failed

    Scenario Outline: A wrong call is refused before anything runs, and the gate cannot be asked to write tests
      Given a passing test in "test_a.py"
      And the file "notes.txt" with ""
      And the link "out" to "{outside}"
      When I try to ask the gate for a verdict with <options>
      Then it throws "<code>" and says "<words>"
      And the tracker's records are []

      Examples:
        | options                                              | code           | words               |
        | { files: [test_b.py] }                               | not-found      | it does not exist   |
        | { files: [../test_a.py] }                            | invalid-option | outside the sandbox |
        | { files: [notes.txt] }                               | invalid-option | no Python           |
        | { timeoutMs: 0 }                                     | invalid-option | options.timeoutMs   |
        | { writeTests: true }                                 | invalid-option | writeTests          |
        | { layers: [{ path: gone, language: python }] }       | not-found      | is not a folder     |
        | { layers: [{ path: out, language: python }] }        | invalid-option | leaves the sandbox  |
        | { layers: [{ path: "{folder}", language: python }] } | invalid-option | holds the project   |
        | { layers: [{ path: "{outside}", language: cobol }] } | invalid-option | python              |

  Rule: Python tests run under unittest, unless the project declares pytest

    @slow
    Scenario: Python's usual layouts need no installing
      Given a project with these files:
        """
        src/shop/__init__.py: 'PRICE = 3'
        tests/__init__.py: ''
        tests/base.py: |
          import unittest
          class Base(unittest.TestCase):
              def test_shared(self): pass
        tests/test_shop.py: |
          import unittest, shop
          from .base import Base
          class Shop(unittest.TestCase):
              def test_price(self):
                  for number in range(3):
                      with self.subTest(number): self.assertEqual(shop.PRICE, 3)
          unittest.main()
        tools/cli/setup.py: ''
        tools/cli/cli.py: 'NAME = "cli"'
        tools/cli/tests/helper.py: 'from cli import NAME'
        tools/cli/tests/test_cli.py: |
          import os, unittest, helper
          class Cli(unittest.TestCase):
              def test_folder(self): assert os.path.exists(helper.NAME + ".py")
        """
      When I ask the gate for a verdict
      Then the gate says "pass" with 3 passed, 0 failed

    @needs-pytest @slow
    Scenario Outline: pytest runs only where the project declares it
      Given the project's runner pytest is installed
      And a passing test in "tests/test_a.py"
      And the file "<file>" with "<text>"
      And "<file>" is saved <form>
      When I ask the gate for a verdict
      Then the verdict has an info that mentions "<runner>: 1/1 tests passed"

      Examples:
        | file                 | text                                 | form                | runner   |
        | requirements-dev.txt | pytest>=7                            | as UTF-16           | pytest   |
        | Pipfile              | pytest = '*'                         | as UTF-16           | pytest   |
        | tests/conftest.py    |                                      | with a BOM and CRLF | pytest   |
        | requirements.txt     | six # we dropped pytest              | with a BOM and CRLF | unittest |
        | setup.py             | setup(description='Like pytest, ok') | with a BOM and CRLF | unittest |

    @needs-pytest @slow
    Scenario: pytest keeps the project's settings, but runs every test
      Given the project's runner pytest is installed
      And a project with these files:
        """
        pyproject.toml: |
          [tool.pytest.ini_options]
          addopts = "-x"
        tests/conftest.py: |
          import pytest
          @pytest.fixture
          def answer(): return 42
        tests/checks.py: |
          import pytest
          @pytest.mark.parametrize("guess", [41, 42])
          def test_guess(answer, guess): assert guess == answer
        tests/test_broken.py: 'def oops(:'
        vendor/test_theirs.py: 'def test_theirs(): assert False'
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, 2 failed
      And the verdict has an error that mentions "test_guess[41]" and "assert 41 == 42"
      And the verdict has an error that mentions "tests/test_broken.py" and "SyntaxError"

    Scenario: Tests that unittest cannot run are not passed over in silence
      Given a passing test in "test_a.py"
      And the file "test_b.py" with "def test_plain(): assert False"
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "test_plain" and "Declare pytest"

    @slow
    Scenario: Tests that unittest cannot run are named in a file that only lies under tests/, too
      Given a passing test in "tests/test_a.py"
      And the file "tests/check_b.py" with "def test_plain(): assert False"
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "test_plain" and "tests/check_b.py"

    @slow
    Scenario Outline: Helpers and scripts under tests/ do not fail a project
      Given the project's runner <runner> is installed
      And a project with these files:
        """
        requirements.txt: <runner>
        tests/make_golden.py: import sys; open(sys.argv[1], "w")
        tests/helpers.py: |
          def test_client(url): return url
        tests/a/utils.py: ''
        tests/b/utils.py: ''
        tests/base.py: |
          class TestShared:
              def test_shared(self): pass
        tests/test_a.py: |
          import base, unittest
          class A(base.TestShared, unittest.TestCase): pass
        """
      When I ask the gate for a verdict
      Then the gate says "pass" with <passed> passed, 0 failed and <skipped> skipped

      Examples:
        | runner   | passed | skipped |
        | unittest | 1      | 0       |

      @needs-pytest
      Examples:
        | runner | passed | skipped |
        | pytest | 2      | 1       |

    @needs-pytest-9 @slow
    Scenario: A skipped subtest skips no test, and a failed one fails its test
      Given the project's runner pytest is installed
      And a project with these files:
        """
        pytest.ini: ''
        test_a.py: |
          import pytest, unittest
          class A(unittest.TestCase):
              def test_skips_one(self):
                  for n in range(3):
                      with self.subTest(n):
                          if n == 1: self.skipTest("later")
          def test_skips_one(subtests):
              with subtests.test(): pytest.skip("later")
          def test_skips_all(subtests): pytest.skip("later")
          def test_fails_one(subtests):
              with subtests.test(): assert 1 == 2, "wrong sum"
              with subtests.test(): pass
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 1 failed and 1 skipped
      And the verdict has an error that mentions "test_fails_one" and "wrong sum"

  Rule: A Node file goes to the runner that it imports, or that the project declares or ships

    Scenario: mocha takes its own folder, its options and TypeScript; a file that imports node:test goes to Node
      Given the project's runner mocha is installed
      And a project with these files:
        """
        package.json: '{ "type": "module", "scripts": { "test": "touch ran && mocha --ui tdd -R dot" } }'
        test/a.js: 'suite("a", () => test("one", () => {}));'
        test/b.ts: 'const here: string = import.meta.url; test("two", () => here.length);'
        """
      And the file "other.test.js" with "import test from 'node:test'; test('three', () => {});"
      When I ask the gate for a verdict
      Then the gate says "pass" with 3 passed, 0 failed
      And the verdict has an info that mentions "mocha: 2/2"
      And "ran" does not exist

    @slow
    Scenario: A runner that is shipped is used without being declared, also through a linked node_modules
      Given the project's runner mocha is installed
      And someone runs `mv node_modules .modules && ln -s .modules node_modules`
      And the file "a.spec.js" with "it('one', () => {});"
      And the file "b.spec.js" with "require('assert')(true);"
      When I ask the gate for a verdict
      Then the verdict has an info that mentions "mocha: 1/1"
      And the verdict has an info that mentions "node --test: 1/1"

  @slow
  Rule: TypeScript runs with no build step

    Scenario Outline: TypeScript imports its neighbours, as a module or as CommonJS
      Given a project with these files:
        """
        package.json: '{ "type": "<type>" }'
        src/shape.ts: 'export interface Shape { sides: number }; export enum Kind { Square = 4 }'
        src/index.ts: 'import { Kind, Shape } from "./shape.js"; export const square: Shape = { sides: Kind.Square };'
        test/a.test.ts: |
          import assert from 'node:assert/strict';
          import { test } from 'node:test';
          import { square } from '../src';
          test('a', () => assert.equal(square.sides, 4));
        test/b.test.mjs: |
          import { test } from 'node:test';
          import { square } from '../src/index.ts';
          test('b', () => square.sides.toFixed());
        test/c.test.ts: |
          import { test } from 'node:test';
          const { square } = await import('../src/index.js');
          test('c', () => { throw new Error(`line three, ${square.sides}`); });
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 1 failed
      And the verdict has an error that mentions "line three, 4" and "c.test.ts:3"

      Examples:
        | type     |
        | module   |
        | commonjs |

    Scenario Outline: A TypeScript test finds its files by import.meta.url
      Given the project's runner <runner> is installed
      And a project with these files:
        """
        package.json: '{ <type>"scripts": { "test": "<script>" } }'
        src/here.ts: |
          import { dirname } from 'node:path';
          import { fileURLToPath } from 'node:url';
          const __dirname: string = dirname(fileURLToPath(import.meta.url));
          export const here = __dirname;
        src/old.cts: 'export const one: number = 1;'
        test/a.test.ts: |
          import fs from 'node:fs';
          import { createRequire } from 'node:module';
          import { here } from '../src/here.js';
          const require = createRequire(import.meta.url);
          <it>('a', () => { fs.statSync(new URL('a.test.ts', import.meta.url)); fs.statSync(`${here}/here.ts`); });
          <it>('b', () => require('assert').equal(require('../src/old.cts').one, 2));
        test/c.test.ts: |
          const require = (await import('node:module')).createRequire(import.meta.url);
          <it>('d', () => {});
        test/b.test.ts: |
          import { here } from '../src/here';
          <it>('c', () => { require('fs').statSync(`${here}/here.ts`); });
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 3 passed, 1 failed
      And the verdict has an error that mentions "1 == 2"

      Examples:
        | runner | script      | type              | it                      |
        | node   | node --test |                   | require('node:test').it |
        | mocha  | mocha       |                   | it                      |
        | mocha  | mocha       | "type": "module", | it                      |

    Scenario: A TypeScript namespace that holds code is named as the gate's limit
      Given a project with these files:
        """
        types.ts: 'export namespace Shape { export type Sides = number }; export const text = "namespace A { 1 }";'
        a.test.ts: import test from 'node:test'; import { text } from './types'; test('a', () => text.length);
        code.ts: export namespace Shape { export const sides = 4 }
        b.test.ts: import test from 'node:test'; import { Shape } from './code'; test('b', () => Shape.sides);
        """
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate" with 1 passed, 1 failed
      And the verdict has a warning that mentions "namespace that holds code" and "code.ts"

  @slow
  Rule: Go is tested module by module, and Rust crate by crate

    @needs-go
    Scenario: Each Go module is tested, subtests are counted, and a package that does not build fails
      Given a project with these files:
        """
        go.mod: "module example.test/a\ngo 1.19"
        a_test.go: |
          package a
          import "testing"
          func TestA(t *testing.T) { t.Run("one", func(*testing.T) {}) }
        testdata/x_test.go: 'not Go'
        inner/go.mod: "module example.test/b\ngo 1.19"
        inner/b_test.go: "package b\nvar x int = nothing"
        inner/c/c_test.go: "package c\nvar x int = nowhere"
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 2 failed
      And the verdict has an error that mentions "inner" and "undefined: nothing"

    @needs-cargo
    Scenario: Each crate of a workspace is tested once, with its integration tests and examples
      Given a project with these files:
        """
        Cargo.toml: "[workspace]\nmembers = ['a', 'b']"
        a/Cargo.toml: "[package]\nname = 'a'\nversion = '0.1.0'"
        a/src/lib.rs: "/// ```\n/// a::f();\n/// ```\npub fn f() {}"
        a/tests/it.rs: '#[test] #[should_panic] fn it() { panic!() }'
        b/Cargo.toml: "[package]\nname = 'b'\nversion = '0.1.0'"
        b/src/lib.rs: 'pub fn f() -> u8 { nothing }'
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 1 failed
      And the verdict has an error that mentions "b/Cargo.toml" and "cannot find value `nothing`"
