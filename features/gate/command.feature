Feature: inline-tool test

  Scenario Outline: The exit status is the verdict
    Given a project for unittest with a test that <deed>
    When I run the gate's command with "app"
    Then the gate's command exits with <status> and prints "<words>"

    Examples:
      | deed   | status | words                                   |
      | passes | 0      | pass: 1/1 tests passed                  |
      | fails  | 1      | It.test_0_fails (test_it.py) failed     |
      | skips  | 3      | unable_to_evaluate: The runner ran no   |

  Scenario: It takes files, layers and a folder for the record, and prints JSON
    Given a passing test in each of "test_a.py"
    And a failing test in each of "test_b.py"
    And the file "{outside}/answer.py" with ""
    And the project is changed by `echo 'import answer' >> test_a.py`
    When I run the gate's command with "app test_a.py --layer python=outside --record-dir records --timeout 60 --json"
    Then the gate's command printed only a verdict
    And the gate says "pass" with 1 passed, 0 failed
    And "{folder}/records" holds the promotion record

  Scenario: Warnings are printed, even where no test was found
    Given the file "specs/price.js" with "it('adds', () => {})"
    When I run the gate's command with "app"
    Then the gate's command exits with 3 and prints "warning: These files seem to hold tests"

  Scenario: What a test prints cannot steer the terminal
    Given the file "test_a.py" with "raise ValueError('a\x1bc\x07b')"
    When I run the gate's command with "app"
    Then the gate's command exits with 1 and prints "\x07b"

  Scenario Outline: A wrong call exits with 2, and makes no directory
    Given a passing test in each of "test_a.py"
    When I run the gate's command with "<words>"
    Then the gate's command exits with 2 and prints "<problem>"
    And "{folder}/gone" does not exist

    Examples:
      | words            | problem         |
      | gone             | gone            |
      | app/test_a.py    | is a file       |
      | app --layer deps | python=./deps   |

  Scenario: The manual's examples run
    Then every example in "docs/gate.md" runs

  Scenario: The example repairs a draft
    Then the example "gate.js" prints "passed after 2 attempts"
