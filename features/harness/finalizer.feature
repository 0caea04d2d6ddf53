Feature: How a turn ends: citations, the decision record and hooks
  Besides its answer, a turn gives the sources that its tools cited and a record of what it decided. Hooks let the
  host store these, remember the turn or grade it, and cannot make it fail.

  Background:
    Given the turn has these tools:
      """
      search: 'return {"citations": input_data["found"]}'
      """

  Rule: Citations are gathered from tools, and join the text only on request

    Scenario: By default the text is the model's alone
      When in a turn the model calls "search" with { found: [{ title: Notes }] }, then says "Tea."
      Then the turn's text is like "Tea."
      And the turn's citations are like [{ title: Notes }]

    Scenario: Citations are gathered once each, and shown as plain text when asked for
      Given the turn has { showCitations: true }
      When in a turn the model:
        | calls "search" with { found: [{ title: Notes, url: "https://example.org/a_b" }, { title: Diary }, 7, { url: x }] } |
        | calls "search" with { found: [{ title: Diary, url: null }, { title: "<b>[x](y)\\n4. Forged" }] }                   |
        | says "Tea."                                                                                                        |
      Then the turn's citations are like [{ title: Notes, url: "https://example.org/a_b" }, { title: Diary, url: <absent> }, {}]
      And the turn's text is:
        """
        Tea.

        Sources:
        1. Notes (https://example.org/a_b)
        2. Diary
        3. \<b\>\[x\](y) 4. Forged
        """

    Scenario: An address stays usable, and makes no link or tag of its own
      Given the turn has { showCitations: true }
      When in a turn the model:
        | calls "search" with { found: [{ title: A, url: "https://example.org/a_(b)?q[]=1&r[a][b]=2" }, { title: B, url: "x ![a](b)\\n<i>" }] } |
        | says "Tea."                                                                                                                           |
      Then the turn's text is:
        """
        Tea.

        Sources:
        1. A (https://example.org/a_(b)?q[]=1&r[a][b]=2)
        2. B (x%20![a]%28b)%0A%3Ci%3E)
        """

  Rule: Every turn is recorded, and handed to the hooks

    Scenario: The hooks get the turn, and an answer without tools is direct
      Given the turn has { conversationId: ada, message: Tea? }
      And the remember hook waits 10 ms, then returns "saved"
      And the record hook returns nothing
      And the judge hook returns nothing
      When in a turn the model says "Yes."
      Then the remember hook was called with { message: Tea?, text: Yes. }
      And the remember hook had returned "saved" when the turn ended
      And the judge hook was called with { text: Yes., promptHash: "…" }
      And the record hook was called with { conversationId: ada, strategy: direct_answer, stopReason: answered }

    Scenario: An answer that rests on a tool says so, in a record with a version
      Given the turn has { conversationId: ada, blockedTools: [other] }
      And a host tool "other" that returns 1
      When in a turn the model calls "search" with { found: [] }
      Then the turn's decision is like { strategy: retrieval_augmented, toolsUsed: [search] }
      And the turn's decision has the fields of the sample "decision-v1.json"

    Scenario: A turn that ran out of time is recorded too
      Given the turn has { budget: { timeoutMs: 0 } }
      And the record hook returns nothing
      When in a turn the model says "Yes."
      Then the record hook was called with { stopReason: deadline }

  Rule: A hook can neither fail a turn nor hold it up

    Scenario: Hooks that fail are reported, and fail neither one another nor the turn
      Given the remember hook throws "memory is full"
      And the record hook rejects with "no database"
      And the judge hook returns true
      And the onProblem hook rejects with "nor this"
      When in a turn the model says "Yes."
      Then the turn stops as "answered"
      And the turn's problems are like [{ source: remember, message: memory is full }, { source: record, message: no database }]
      And the judge hook had returned true when the turn ended
      And the onProblem hook was called with { source: remember }, { source: record }

    @slow
    Scenario: A slow hook is left running, and its late failure goes to onProblem
      Given the judge hook waits until the turn has ended, then throws "late"
      And the onProblem hook returns nothing
      When in a turn the model says "Yes."
      Then the turn stops as "answered"
      And the turn's problems are like [{ source: judge, message: "…still running…" }]
      And once the judge hook has finished, the turn is as it was when it ended
      And the onProblem hook was called with { message: "…still running…" }, { source: judge, message: late }
