Feature: A turn has one budget, and always ends
  In these features the model is a scripted server on loopback, reached through a real provider package. When its
  script runs out it says "Done.". After every turn, both providers must accept its messages as a history.

  Scenario: The default budget
    When in a turn the model replies { say: Hello. }
    Then the turn stops as "answered"
    And the turn's decision is like { budget: { timeoutMs: 60000, maxSteps: 6, maxToolCalls: 6, maxReflections: 4 } }
    And the turn's decision is like { spent: { steps: 1, toolCalls: 0, reflections: 0 } }

  Scenario: A model that never stops calling runs out of steps
    Given the turn has these host tools:
      """
      echo: (input) => input
      """
    And the turn has { budget: { maxToolCalls: 100 } }
    When in a turn the model keeps calling "echo", 1 at a time
    Then the turn stops as "steps"
    And the model gets 6 requests and 0 requests to reflect
    And the model's last request is like { system: "…Answer now…" }
    And the turn's text is like "…ran out of steps or tool calls…"

  Scenario: Running out of calls stops as "steps", and the calls past the limit are not run
    Given the turn has these host tools:
      """
      echo: ({ n }) => (notes.last = n)
      """
    When in a turn the model keeps calling "echo", 4 at a time
    Then the turn stops as "steps"
    And the turn's outcomes are "result, result, result, result, result, result, denied:deadline, denied:deadline"
    And the host's notes are like { last: 5 }
    And the model gets 2 requests and 0 requests to reflect

  Scenario: A model that has spent its last call may still answer
    Given the turn has these host tools:
      """
      echo: (input) => input
      """
    And the turn has { budget: { maxToolCalls: 1 } }
    When in a turn the model replies { call: echo }, { say: That is all. }
    Then the turn stops as "answered"
    And the model's last request is like { system: "…Answer now…" }

  Scenario: A turn with no time asks nothing
    Given the turn has { budget: { timeoutMs: 0 } }
    When in a turn the model replies { say: Hello. }
    Then the turn stops as "deadline"
    And the model gets 0 requests and 0 requests to reflect

  Scenario: A turn that was cancelled beforehand asks nothing
    Given the turn is given signal as `AbortSignal.abort()`
    When in a turn the model replies { say: Hello. }
    Then the turn stops as "cancelled"
    And the model gets 0 requests and 0 requests to reflect

  Scenario Outline: A tool gets what remains, at most 45 s, and no more than it asks for
    Given the turn has these tools:
      """
      quick: { code: return 1, limits: <limits> }
      """
    And the turn has { budget: { timeoutMs: <turn> } }
    When in a turn the model replies { call: quick }
    Then the sandbox gave the tool more than <least> and at most <most> ms

    Examples:
      | turn   | limits               | least | most  |
      | 600000 | {}                   | 44999 | 45000 |
      | 600000 | { timeoutMs: 90000 } | 44999 | 45000 |
      | 600000 | { timeoutMs: 9000 }  | 8999  | 9000  |
      | 20000  | {}                   | 5000  | 20000 |
      | 4900   | {}                   | 0     | 4900  |

  Scenario: A host tool gets 45 s too, and the turn goes on without it
    Given the turn has these host tools:
      """
      wait: ({ ms }) => skipMs(ms)
      """
    And the turn has { budget: { timeoutMs: 600000 } }
    When in a turn the model replies { call: wait, with: { ms: 40000 } }, { call: wait, with: { ms: 45000 } }
    Then the turn stops as "answered"
    And the turn's outcomes are "result, timeout"
    And the model is sent result 2 like { timed_out: true, note: "…may have taken effect…" }

  @every-backend
  Scenario: A tool gets no more than the executor allows; it is then dead, has written nothing, and the turn goes on
    Given an executor with { limits: { timeoutMs: 700 } }
    And the turn has these tools:
      """
      slow: |
        import subprocess, sys
        open("half.txt", "w").write("half")
        subprocess.run([sys.executable, "-c", "import time; time.sleep(100)", "{folder}/child"])
      """
    When in a turn the model replies { call: slow }
    Then the turn stops as "answered"
    And the turn's outcomes are "timeout"
    And the model is sent result 1 like { error: "…timed out after 700 ms…", timed_out: true }
    And no process is named "{folder}/child"
    And "half.txt" does not exist

  @every-backend
  Scenario: The deadline ends a running tool, and the calls behind it never start
    Given the turn has these tools:
      """
      slow: |
        import subprocess, sys
        open("half.txt", "w").write("half")
        subprocess.run([sys.executable, "-c", "import time; time.sleep(100)", "{folder}/child"])
      next: open("next.txt", "w")
      """
    And the turn has { budget: { timeoutMs: 3000 } }
    When in a turn the model replies [{ call: slow }, { call: next }]
    Then the turn stops as "deadline"
    And the turn's outcomes are "timeout, denied:deadline"
    And the turn's text is like "…ran out of time…"
    And the model gets 1 request and 0 requests to reflect
    And no process is named "{folder}/child"
    And the turn's calls have all ended
    And the sandbox ran "slow"
    And the sandbox holds only ""

  @every-backend
  Scenario: Cancelling ends a running tool
    Given the turn has these tools:
      """
      slow: |
        import subprocess, sys
        open("half.txt", "w").write("half")
        subprocess.run([sys.executable, "-c", "import time; time.sleep(100)", "{folder}/child"])
      """
    And the turn is cancelled once a tool's process is named "{folder}/child"
    When in a turn the model replies [{ call: slow }, { call: slow, with: { again: true } }]
    Then the turn stops as "cancelled"
    And the turn's outcomes are "failure:cancelled, denied:deadline"
    And no process is named "{folder}/child"
    And the turn's calls have all ended
    And the sandbox holds only ""

  Scenario: The deadline ends a call that is still in the executor's queue
    Given an executor with { concurrency: 1 }
    And a read-only skill context
    And the turn has these tools:
      """
      slow: import time; time.sleep(100)
      quick: return 1
      """
    And the turn has { budget: { timeoutMs: 2000 } }
    When in a turn the model replies [{ call: slow }, { call: quick }]
    Then the turn's outcomes are "timeout, timeout"
    And the turn's calls have all ended
    And the context's record of "quick" has the error "cancelled"
