Feature: inline-tool test
  The command gives the gate's verdict on a project to a shell or a CI job, with no program to write. The shell of
  these scenarios starts in the project, a folder named "app".

  Rule: It prints the verdict, and exits with 0 for a pass, 1 for a failure and 3 where it cannot judge

    Scenario Outline: The exit status is the verdict
      Given a project for unittest with a test that <deed>
      When the shell runs `inline-tool test .`
      Then the shell's status is <status>
      And the shell's output holds `<words>`
      And the shell's output has no control characters

      Examples:
        | deed   | status | words                  |
        | passes | 0      | pass: 1/1 tests passed |

      @slow
      Examples:
        | deed  | status | words                                 |
        | fails | 1      | It.test_0_fails (test_it.py) failed   |
        | skips | 3      | unable_to_evaluate: The runner ran no |

    @slow
    Scenario: It takes files, layers and a folder for the record, and prints JSON
      Given a passing test in "test_a.py"
      And a failing test in "test_b.py"
      And the file "{outside}/answer.py" with ""
      And someone runs `echo 'import answer' >> test_a.py`
      When the shell runs `cd ..; inline-tool test app test_a.py --layer python=outside --record-dir records --timeout 60 --json`
      Then the shell's status is 0
      And the shell's JSON has { status: pass, tests: { total: 1, passed: 1, failed: 0, skipped: 0 } }
      And "{folder}/records" holds only the printed promotion record

    @slow
    Scenario: Warnings are printed, even where no test was found
      Given the file "specs/price.js" with "it('adds', () => {})"
      When the shell runs `inline-tool test .`
      Then the shell's status is 3
      And the shell's output holds `warning: These files seem to hold tests`
      And the shell's output has no control characters

    @slow
    Scenario: What a test prints cannot steer the terminal
      Given the file "test_a.py" with "raise ValueError('a\x1bc\x07b')"
      When the shell runs `inline-tool test .`
      Then the shell's status is 1
      And the shell's output holds `\x07b`
      And the shell's output has no control characters

  Rule: A wrong call is told apart from every verdict

    Scenario Outline: A wrong call exits with 2, and makes no directory
      Given a passing test in "test_a.py"
      When the shell runs `cd ..; inline-tool test <words>`
      Then the shell's status is 2
      And the shell's output holds `<problem>`
      And the shell's output has no control characters
      And "{folder}/gone" does not exist

      Examples:
        | words | problem |
        | gone  | gone    |

      @slow
      Examples:
        | words            | problem       |
        | app/test_a.py    | is a file     |
        | app --layer deps | python=./deps |

  @slow
  Rule: The examples do what they say

    Scenario: The manual's examples run
      Then every example in "docs/gate.md" runs

    Scenario: The example repairs a draft
      Then the example "gate.js" prints "passed after 2 attempts"
