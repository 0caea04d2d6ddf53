Feature: Dependency layers
  Tests have no network, and the gate installs nothing. A host that has installed a project's dependencies hands them
  over as layers: read-only folders, each for one language.

  Rule: Each language finds its layers in the form that its own installer leaves

    Scenario: Python and Node find their layers, which are read-only
      Given a project with these files:
        """
        '{outside}/py/answer.py': 'VALUE = 42'
        deps/local.py: ''
        '{outside}/js/@acme/answer/index.mjs': 'export { value } from "base";'
        '{outside}/js/@acme/answer/package.json': '{ "exports": "./index.mjs" }'
        '{outside}/js/base/index.js': 'exports.value = 42;'
        test_a.py: |
          import answer, local, unittest
          class A(unittest.TestCase):
              def test_read_only(self):
                  for module in (answer, local): self.assertRaises(OSError, open, module.__file__, "a")
        a.test.mjs: |
          import assert from 'node:assert';
          import { value } from '@acme/answer';
          assert.equal(value, 42);
        b.test.cjs: require('assert').throws(() => require('fs').appendFileSync(require.resolve('base'), ''), /EROFS|EACCES/);
        """
      When I ask the gate for a verdict with { layers: [{ path: "{outside}/py", language: python }, { path: deps, language: python }, { path: "{outside}/js", language: javascript }] }
      Then the gate says "pass" with 3 passed, 0 failed
      And the promotion record is fresh
      When someone runs `echo 'VALUE = 43' > {outside}/py/answer.py`
      Then the promotion record is stale

    @needs-go @slow
    Scenario: A Go layer is a module cache
      Given a project with these files:
        """
        go.mod: "module example.test/a\ngo 1.19\nrequire example.test/dep v1.0.0\n"
        a_test.go: |
          package a
          import ("testing"; "example.test/dep")
          func TestA(t *testing.T) { if dep.Answer != 42 { t.Fail() } }
        """
      And a Go module cache in "{outside}/mod cache" that holds "example.test/dep"
      When I ask the gate for a verdict with { layers: [{ path: "{outside}/mod cache", language: go }] }
      Then the gate says "pass" with 1 passed, 0 failed
      When I ask the gate for a verdict with { layers: [{ path: "{skill}", language: go }] }
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "example.test/dep"

    @needs-cargo @slow
    Scenario: A Rust layer is a folder of vendored crates, and cargo's home stays closed
      Given a project with these files:
        """
        '{outside}/answer/Cargo.toml': "[package]\nname = 'answer'\nversion = '1.0.0'"
        '{outside}/answer/.cargo-checksum.json': '{ "files": {} }'
        '{outside}/answer/src/lib.rs': 'pub const VALUE: u8 = 42;'
        '{skill}/credentials.toml': token
        Cargo.toml: "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\nanswer = '1'"
        src/main.rs: |
          fn main() {}
          #[test] fn layer() { assert_eq!(answer::VALUE, 42); }
          #[test] fn token() { assert!(std::fs::read("{skill}/credentials.toml").is_err()); }
        """
      And the host has the variables { CARGO_HOME: "{skill}" }
      When I ask the gate for a verdict with { layers: [{ path: "{outside}", language: rust }] }
      Then the gate says "pass" with 2 passed, 0 failed

  @slow
  Rule: Where there are layers, a missing dependency may be their fault and not the project's

    Scenario Outline: A missing module is a failure without layers, and cannot be judged with them
      Given a project for <runner> with a test that passes
      And someone runs `<change>`
      When I ask the gate for a verdict
      Then the gate says "fail"
      And the verdict has an error that mentions "absent" and "not ready to run"
      And the tree is as it was at first
      When I ask the gate for a verdict with { layers: [{ path: "{outside}", language: <language> }] }
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "absent" and "layers ({outside})"

      Examples:
        | runner      | language   | change                                 |
        | unittest    | python     | echo 'import absent' >> test_it.py     |
        | node --test | node       | echo 'require("absent")' >> it.test.js |
        | node --test | typescript | echo 'import "absent"' > b.test.mts    |
        | mocha       | node       | echo 'require("absent")' >> it.test.js |
        | jest        | node       | echo 'require("absent")' >> it.test.js |
        | vitest      | node       | echo 'import "absent"' >> it.test.js   |

      @needs-pytest
      Examples:
        | runner | language | change                             |
        | pytest | python   | echo 'import absent' >> test_it.py |

      @needs-go
      Examples:
        | runner  | language | change                                                |
        | go test | go       | echo 'package it; import _ "x.test/absent"' > more.go |

      @needs-cargo
      Examples:
        | runner     | language | change                                           |
        | cargo test | rust     | sed -i '1i dependencies.absent = "1"' Cargo.toml |

    Scenario: A missing file of the project's own is a failure, with layers too
      Given a project with these files:
        """
        shop/__init__.py: ''
        test_a.py: import shop.cart
        a.test.js: require('./cart');
        """
      When I ask the gate for a verdict with { layers: [{ path: "{outside}", language: python }] }
      Then the gate says "fail" with 0 passed, 2 failed
      And the verdict has no warning that mentions "layers"
