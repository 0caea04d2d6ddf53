Feature: A turn has one budget, and always ends
  A model can loop and a tool can hang, so a turn has one budget of time, steps and calls. In the harness's features
  the model is a scripted server on loopback, reached through a real provider package. When its script runs out it
  says "Done.". After every turn, both providers must accept its messages as a history.

  Rule: A turn stops when its steps or its calls run out

    Scenario: The default budget
      When in a turn the model says "Hello."
      Then the turn stops as "answered"
      And the turn's decision is like { budget: { timeoutMs: 60000, maxSteps: 6, maxToolCalls: 6, maxReflections: 4 } }
      And the turn's decision is like { spent: { steps: 1, toolCalls: 0, reflections: 0 } }

    Scenario: A model that never stops calling runs out of steps
      Given a host tool "echo" that returns its input
      And the turn has { budget: { maxToolCalls: 100 } }
      When in a turn the model keeps calling "echo", 1 at a time
      Then the turn stops as "steps"
      And the model gets 6 requests and 0 requests to reflect
      And the model's last request is like { system: "…Answer now…" }
      And the turn's text is like "…ran out of steps or tool calls…"

    Scenario: Running out of calls stops as "steps", and the calls past the limit are not run
      Given a host tool "echo" that returns its input
      When in a turn the model keeps calling "echo", 4 at a time
      Then the turn stops as "steps"
      And the turn's outcomes are "result, result, result, result, result, result, denied:deadline, denied:deadline"
      And the host tool "echo" was called with { n: 0 }, { n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }, { n: 5 }
      And the model gets 2 requests and 0 requests to reflect

    Scenario: A model that has spent its last call may still answer
      Given a host tool "echo" that returns its input
      And the turn has { budget: { maxToolCalls: 1 } }
      When in a turn the model calls "echo", then says "That is all."
      Then the turn stops as "answered"
      And the model's last request is like { system: "…Answer now…" }

  Rule: Each tool gets a share of the time, and the turn goes on without one that overruns

    @slow
    Scenario Outline: A tool gets what remains, at most 45 s, and no more than it asks for
      Given the turn has these tools:
        """
        quick: { code: return 1, limits: <limits> }
        """
      And the turn has { budget: { timeoutMs: <turn> } }
      When in a turn the model calls "quick"
      Then the sandbox gave the tool more than <least> and at most <most> ms

      Examples:
        | turn   | limits               | least | most  |
        | 600000 | {}                   | 44999 | 45000 |
        | 600000 | { timeoutMs: 90000 } | 44999 | 45000 |
        | 600000 | { timeoutMs: 9000 }  | 8999  | 9000  |
        | 20000  | {}                   | 5000  | 20000 |
        | 4900   | {}                   | 0     | 4900  |

    @every-backend @slow
    Scenario: A tool gets no more than the executor allows; it is then dead, has written nothing, and the turn goes on
      Given an executor with { limits: { timeoutMs: 700 } }
      And the turn has these tools:
        """
        slow: |
          import subprocess, sys
          open("half.txt", "w").write("half")
          subprocess.run([sys.executable, "-c", "import time; time.sleep(100)", "{folder}/child"])
        """
      When in a turn the model calls "slow"
      Then the turn stops as "answered"
      And the turn's outcomes are "timeout"
      And the model is sent result 1 like { error: "…timed out after 700 ms…", timed_out: true }
      And the turn's calls soon end, and leave no process named "{folder}/child"
      And "half.txt" does not exist

    Scenario: A host tool gets 45 s too, and the turn goes on without it
      Given a host tool "slow" that takes 40000 ms by the clock
      And a host tool "slower" that takes 45000 ms by the clock
      And the turn has { budget: { timeoutMs: 600000 } }
      When in a turn the model calls "slow", then calls "slower"
      Then the turn stops as "answered"
      And the turn's outcomes are "result, timeout"
      And the model is sent result 2 like { timed_out: true, note: "…may have taken effect…" }

  Rule: The deadline, or cancelling, ends whatever is under way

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
      When in a turn the model calls "slow" and "slow" with { again: true }
      Then the turn stops as "cancelled"
      And the turn's outcomes are "failure:cancelled, denied:deadline"
      And the turn's calls soon end, and leave no process named "{folder}/child"
      And the sandbox holds only ""

    @every-backend @slow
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
      When in a turn the model calls "slow" and "next"
      Then the turn stops as "deadline"
      And the turn's outcomes are "timeout, denied:deadline"
      And the turn's text is like "…ran out of time…"
      And the model gets 1 request and 0 requests to reflect
      And the turn's calls soon end, and leave no process named "{folder}/child"
      And the tools ran as "slow"
      And the sandbox holds only ""

    @slow
    Scenario: The deadline ends a call that is still in the executor's queue
      Given an executor with { concurrency: 1 }
      And a read-only skill context
      And the turn has these tools:
        """
        slow: import time; time.sleep(100)
        quick: return 1
        """
      And the turn has { budget: { timeoutMs: 2000 } }
      When in a turn the model calls "slow" and "quick"
      Then the turn's outcomes are "timeout, timeout"
      And the turn's calls soon end
      And the context's record of "quick" has the error "cancelled"

    Scenario: A turn with no time asks nothing
      Given the turn has { budget: { timeoutMs: 0 } }
      When in a turn the model says "Hello."
      Then the turn stops as "deadline"
      And the model gets 0 requests and 0 requests to reflect

    Scenario: A turn that was cancelled beforehand asks nothing
      Given the turn is cancelled beforehand
      When in a turn the model says "Hello."
      Then the turn stops as "cancelled"
      And the model gets 0 requests and 0 requests to reflect
