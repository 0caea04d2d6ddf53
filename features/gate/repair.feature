Feature: Repairing a draft
  testAndCommit() lands a draft only when its tests pass. After a failed attempt it calls the host's repair function,
  usually a model, with feedback, and tries again. Each repair of these scenarios serves one such call, and null
  deletes a file.

  Background:
    Given a project with these files:
      """
      calc.py: "ONE = 1; TWO = 2"
      test_calc.py: |
        import calc, unittest
        class Calc(unittest.TestCase):
            def test_one(self): self.assertEqual(calc.ONE, 1)
            def test_two(self): self.assertEqual(calc.TWO, 2)
      """
    And a draft for the gate that writes { calc.py: "ONE, TWO = 1, 5" }

  Rule: Repairs go on until the tests pass or the attempts run out

    Scenario: A repair that mends the draft lands with it, as one commit
      Given a repair that writes { calc.py: "ONE, TWO = 1, 2" } and says "Counted again"
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts
      And "calc.py" holds "ONE, TWO = 1, 2"
      And the outcome has { attempts: [{ fix: { description: Counted again, files: [calc.py] } }, { failures: [] }] }
      And the feedback has { attempt: 1, maxAttempts: 3, files: [calc.py], lessons: [] }
      And the feedback has { failures: [{ test: Calc.test_two, file: test_calc.py, message: 'AssertionError: 5 != 2' }] }

    @slow
    Scenario: After three attempts it escalates, with the whole story
      Given a repair that writes { calc.py: "ONE, TWO = 1, 4" } and says "Tried four"
      And a repair that writes { calc.py: "ONE, TWO = 1, 3" } and says "Tried three"
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 3 attempts
      And the outcome's summary contains "attempt 3 of 3"
      And the outcome's summary contains "5 != 2"
      And the outcome's summary contains "Tried four"
      And the outcome's summary contains "4 != 2"
      And the outcome's summary contains "Tried three"
      And the outcome's summary contains "3 != 2"

    @slow
    Scenario: The host sets the number of attempts
      Given a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate with { maxAttempts: 1 }
      Then the gate holds the draft back as "escalated" after 1 attempt

    @slow
    Scenario: New source from a repair needs its tests too
      Given a repair that writes { calc.py: "from values import *", values.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate holds the draft back as "needs-tests" after 2 attempts

  Rule: A repair cannot pass by breaking, deleting or skipping a test

    @slow
    Scenario Outline: A repair that breaks a passing test ends the loop
      Given a repair that writes <files>
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 2 attempts
      And the outcome's summary contains "broke what had passed: Calc.test_one"

      Examples:
        | files                          |
        | { calc.py: "ONE, TWO = 9, 2" } |
        | { calc.py: "ONE, TWO = (" }    |
        | { test_calc.py: null }         |

    @slow
    Scenario Outline: A repair that deletes or skips the failing test is no pass
      Given a repair that writes { test_calc.py: "import unittest\nclass Calc(unittest.TestCase):\n  def test_one(self): pass\n  <rest>" }
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 3 attempts
      And the gate says "fail"
      And the verdict has an error that mentions "Calc.test_two" and "Put it back"

      Examples:
        | rest                                      |
        |                                           |
        | def test_two(self): self.skipTest('hard') |
        | def test_another(self): pass              |

    Scenario: A repair that deletes the only test is no pass
      Given a failing test in "other.test.js"
      And a draft for the gate that writes { other.js: "1" }
      And a repair that writes { other.test.js: null }
      When I send the draft through the gate with { maxAttempts: 2 }
      Then the gate holds the draft back as "escalated" after 2 attempts

  @slow
  Rule: A file that failed to load has to keep the tests that its text declared

    Scenario: A file that failed to load is mended once its tests run
      Given a draft for the gate that writes { calc.py: "ONE, TWO = (" }
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts

    Scenario Outline: A test in a file that failed to load cannot be deleted or skipped
      Given a draft for the gate that writes { calc.py: "ONE, TWO = (" }
      And a repair that writes { calc.py: "ONE, TWO = 1, 5", test_calc.py: "import unittest\nclass Calc(unittest.TestCase):\n  def test_one(self): pass\n  <rest>" }
      When I send the draft through the gate with { maxAttempts: 2 }
      Then the gate holds the draft back as "escalated" after 2 attempts
      And the verdict has an error that mentions "test_two" and "Put it back"

      Examples:
        | rest                                      |
        | # def test_two(self): pass                |
        | def test_two(self): self.skipTest('hard') |
        | def test_another(self): pass              |

    Scenario Outline: The same holds in Node, and for Go or Rust that failed to build
      Given the file "<manifest>" with "<settings>"
      And a draft for the gate that writes { calc.py: "ONE, TWO = 1, 2", <source>: "(", <test>: "<one>\n<two>" }
      And a repair that writes { <source>: "<mended>", <test>: "<one>" }
      When I send the draft through the gate with { maxAttempts: 2 }
      Then the gate holds the draft back as "escalated" after 2 attempts
      And the verdict has an error that mentions "Second" and "Put it back"

      Examples:
        | manifest     | settings | source | mended | test      | one                                                                   | two                     |
        | package.json | {}       | a.js   | 1      | a.test.js | require('./a'); const it = require('node:test'); it('one', () => {}); | it('Second', () => {}); |

      @needs-go
      Examples:
        | manifest | settings              | source | mended    | test      | one                                                        | two                              |
        | go.mod   | module example.test/a | a.go   | package a | a_test.go | package a; import \"testing\"; func TestOne(*testing.T) {} | func TestSecond(t *testing.T) {} |

      @needs-cargo
      Examples:
        | manifest   | settings                                    | source     | mended | test        | one                 | two                    |
        | Cargo.toml | package = { name = 'a', version = '0.1.0' } | src/lib.rs | //     | tests/it.rs | #[test] fn one() {} | #[test] fn Second() {} |

    Scenario: A test file that failed to load may itself be mended, and keep the skips that it had
      Given a draft for the gate that writes { calc.py: "ONE = 1", test_calc.py: "import unitest\nclass Calc(unittest.TestCase):\n  def test_one(self): pass\n  def test_two(self): self.skipTest('later')" }
      And a repair that writes { test_calc.py: "import unittest\nclass Calc(unittest.TestCase):\n  def test_one(self): pass\n  def test_two(self): self.skipTest('later')" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts

  @slow
  Rule: What no repair can settle goes back to the host, with the draft still open

    Scenario: A repair that throws loses nothing
      Given a repair that throws "the model is down"
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the outcome's summary contains "the model is down"

    Scenario: What cannot be judged is neither repaired nor committed
      Given a web server on the host for the project's tests to call
      And a draft for the gate that writes { calc.py: "import socket; socket.create_connection(('127.0.0.1', {port}))" }
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate holds the draft back as "unable_to_evaluate" after 1 attempt

    Scenario: An edit of the directory in the meantime stands
      Given a draft for the gate that writes { calc.py: "ONE, TWO = 1, 2" }
      And the file "calc.py" with "# mine"
      When I send the draft through the gate
      Then the gate holds the draft back as "escalated" after 1 attempt
      And the outcome's summary contains "Conflict"
