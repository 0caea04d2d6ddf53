Feature: What a turn keeps count of, and that nothing late changes it
  A turn's result tells what it cost and what it did: tokens, traces and repairs. The host can store it at once, since
  neither the result nor the directory changes after the turn has ended.

  Rule: A turn counts its tokens, its requests and its calls

    Scenario: A turn without tools
      When in a turn the model says "Hello."
      Then the turn's text is like "Hello."
      And the turn's outcomes are ""
      And the turn's citations are like []
      And the turn's problems are like []
      And the turn's decision is like { repairs: 0, blockedTools: [], toolsUsed: [] }

    Scenario: Tokens add up, everything leaves a trace, and another try after a failure is a repair
      Given the turn has these tools:
        """
        invert: return 1 / input_data["n"]
        """
      When in a turn the model calls "invert" with { n: 0 }, then calls "invert" with { n: 2 }
      Then the turn's usage is like { inputTokens: 400, outputTokens: 40, totalTokens: 440 }
      And the turn's traces are like [{ type: model, status: completed }, { type: tool, name: invert, status: failed }, { type: reflection, status: completed }, { type: model }, { type: tool, status: completed }, { type: model }]
      And the turn's decision is like { repairs: 1, spent: { steps: 3, toolCalls: 2, reflections: 1 } }
      And the turn's outcomes and decision cannot be changed

  Rule: What finishes after the turn is dropped

    Scenario: A host tool that rejects late does not take the host down
      Given a host tool "sore" that cancels the turn, then waits 300 ms, then throws "late"
      When in a turn the model calls "sore"
      Then the turn's outcomes are "failure:cancelled"
      And once the host tool "sore" has finished, the turn is as it was when it ended

    @slow
    Scenario: A host tool that finishes late is told to stop, and changes nothing in the turn
      Given a host tool "deaf" that waits for its abort signal, then waits 400 ms, then returns { citations: [{ title: Too late }] }
      And the turn has { budget: { timeoutMs: 2000 } }
      When in a turn the model calls "deaf"
      Then the turn stops as "deadline"
      And the turn's outcomes are "timeout"
      And once the host tool "deaf" has finished, the turn is as it was when it ended
      And the turn's traces are like [{ type: model }, { type: tool, status: timed_out }]
      And the turn's citations are like []

    @slow
    Scenario: A host tool that keeps the timers from firing is still late
      Given a host tool "busy" that holds the thread for 2000 ms
      And the turn has { budget: { timeoutMs: 2000 } }
      When in a turn the model calls "busy"
      Then the turn stops as "deadline"
      And the turn's outcomes are "timeout"

  Rule: The directory never changes after the turn

    Background:
      Given a writable skill context
      And the turn has these tools:
        """
        many: |
          for n in range(600): open(f"{n:04}.txt", "w").write("x")
        """
      And the turn is cancelled once "0000.txt" is in the directory
      And the record hook counts the files in the directory

    Scenario: A commit that has begun is finished and reported before the turn ends
      When in a turn the model calls "many"
      Then the turn stops as "cancelled"
      And the turn's outcomes are "result"
      And the record hook had returned 600 when the turn ended

    Scenario: So is one that the host has confirmed
      Given confirmWrite returns true
      When in a turn the model calls "many"
      Then the turn stops as "cancelled"
      And the turn's outcomes are "result"
      And the record hook had returned 600 when the turn ended
