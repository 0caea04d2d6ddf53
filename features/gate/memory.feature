Feature: Debug memory
  Each call of testAndCommit() that runs tests saves its attempts and fixes as one session file. A later repair of the
  same files is told, in its feedback, what was tried before and whether it worked.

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

  Rule: What one call tried is kept for the next

    Scenario: A session keeps each attempt, and the patterns that recur
      Given a repair that writes { calc.py: "ONE, TWO = 1, 4" } and says "Tried four"
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" } and says "Counted again"
      When I send the draft through the gate
      Then the debug memory in ".aiwg/ralph/debug-memory" has a new session:
        """
        version: 1
        file_path: calc.py
        status: passed
        executions:
          - attempt: 1
            test_results: { total: 2, passed: 1, failed: 1 }
            failures: [{ test_name: Calc.test_two, error_type: AssertionError, error_message: 'AssertionError: 5 != 2' }]
            fix_applied: { description: Tried four, files_changed: [calc.py], verification: failed }
          - fix_applied: { description: Counted again, verification: passed }
          - test_results: { passed: 2 }
        learnings:
          patterns_identified: [{ pattern: 'AssertionError: N != N', frequency: 2, fix_template: Counted again }]
          recurring_failures: [{ test: Calc.test_two, occurrences: 2, resolution: resolved }]
        """

    @slow
    Scenario: A later call on the same file learns from it, and one on another file does not
      Given a repair that writes { calc.py: "ONE, TWO = 1, 2" } and says "Counted again"
      And I send the draft through the gate with { memoryDir: "{outside}" }
      And a draft for the gate that writes { calc.py: "ONE, TWO = 1, 7" }
      And a repair that writes {}
      When I send the draft through the gate with { memoryDir: "{outside}", maxAttempts: 2 }
      Then the feedback has { attempt: 1, lessons: [{ test: Calc.test_two, message: 'AssertionError: 5 != 2', fix: Counted again, worked: true }] }
      And the feedback has { patterns: [{ pattern: 'AssertionError: N != N', frequency: 2, fix: Counted again }] }
      And the debug memory in "{outside}" has a new session:
        """
        status: escalated
        """
      And ".aiwg" does not exist
      Given a draft for the gate that writes { other.py: "1", test_other.py: "1 / 0" }
      And a repair that writes {}
      When I send the draft through the gate with { memoryDir: "{outside}", maxAttempts: 2 }
      Then the feedback has { attempt: 1, lessons: [], patterns: [] }

  Rule: Trouble with the memory is a warning, and never holds a draft back

    @slow
    Scenario: A session of the first format is read, and damaged ones are reported, skipped and kept
      Given a copy of the gate's sample "session-v1.json" at ".aiwg/ralph/debug-memory/sessions/session-v1.json"
      And ".aiwg/ralph/debug-memory/sessions/session-v1.json" is saved as UTF-16
      And a project with these files:
        """
        .aiwg/ralph/debug-memory/sessions/cut.json: '{ "version'
        .aiwg/ralph/debug-memory/sessions/odd.json: '{ "session_id": "a", "file_path": "calc.py", "executions": [7] }'
        .aiwg/ralph/debug-memory/sessions/new.json: '{ "version": 2 }'
        """
      And a repair that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 2 attempts
      And the outcome's warnings contains "cut.json"
      And the outcome's warnings contains "odd.json"
      And the outcome's warnings contains "new.json"
      And the outcome's warnings contains "a later release"
      And ".aiwg/ralph/debug-memory/sessions/new.json" holds "{ "version": 2 }"
      And the feedback has { attempt: 1, lessons: [{ fix: Counted again, worked: true }] }

    Scenario: A link does not lead the memory out of the sandbox
      Given the link ".aiwg" to "{skill}"
      And a draft for the gate that writes { calc.py: "ONE, TWO = 1, 2" }
      When I send the draft through the gate
      Then the gate commits the draft as "passed" after 1 attempt
      And the outcome's warnings contains "could not be saved"
      And "{skill}/ralph" does not exist
