Feature: How a turn ends: citations, the decision record and hooks

  Background:
    Given the turn has these tools:
      """
      search: 'return {"citations": input_data["found"]}'
      """

  Scenario: Citations are gathered once each, and shown as plain text when asked for
    Given the turn has { showCitations: true }
    When in a turn the model replies:
      """
      - { call: search, with: { found: [{ title: Notes, url: "https://example.org/a_b" }, { title: Diary }, 7, { url: x }] } }
      - { call: search, with: { found: [{ title: Diary, url: null }, { title: "<b>[x](y)\n4. Forged" }] } }
      - { say: Tea. }
      """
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
    When in a turn the model replies:
      """
      - { call: search, with: { found: [{ title: A, url: "https://example.org/a_(b)?q[]=1&r[a][b]=2" }, { title: B, url: "x ![a](b)\n<i>" }] } }
      - { say: Tea. }
      """
    Then the turn's text is:
      """
      Tea.

      Sources:
      1. A (https://example.org/a_(b)?q[]=1&r[a][b]=2)
      2. B (x%20![a]%28b)%0A%3Ci%3E)
      """

  Scenario: By default the text is the model's alone
    When in a turn the model replies { call: search, with: { found: [{ title: Notes }] } }, { say: Tea. }
    Then the turn's text is like "Tea."
    And the turn's citations are like [{ title: Notes }]

  Scenario: The hooks get the turn, and an answer without tools is direct
    Given the turn has { conversationId: ada, message: Tea? }
    And the turn's remember hook is `async (turn) => { await sleep(10); notes.remembered = turn; }`
    And the turn's record hook is `(decision) => (notes.recorded = decision)`
    And the turn's judge hook is `(turn) => (notes.judged = turn)`
    When in a turn the model replies { say: Yes. }
    Then the host's notes are like { remembered: { message: Tea?, text: Yes. }, judged: { text: Yes., promptHash: "…" } }
    And the host's notes are like { recorded: { conversationId: ada, strategy: direct_answer, stopReason: answered } }

  Scenario: An answer that rests on a tool says so, in a record with a version
    Given the turn has { conversationId: ada, blockedTools: [other] }
    And the turn has these host tools:
      """
      other: () => 1
      """
    When in a turn the model replies { call: search, with: { found: [] } }
    Then the turn's decision is like { strategy: retrieval_augmented, toolsUsed: [search] }
    And the turn's decision has the fields of the sample "decision-v1.json"

  Scenario: Hooks that fail are reported, and fail neither one another nor the turn
    Given the turn's remember hook is `() => { throw new Error('memory is full'); }`
    And the turn's record hook is `() => Promise.reject(new Error('no database'))`
    And the turn's judge hook is `() => (notes.judged = true)`
    And the turn's onProblem hook is `async ({ source }) => { (notes.told ??= []).push(source); throw new Error('nor this'); }`
    When in a turn the model replies { say: Yes. }
    Then the turn stops as "answered"
    And the turn's problems are like [{ source: remember, message: memory is full }, { source: record, message: no database }]
    And the host's notes are like { judged: true, told: [remember, record] }

  Scenario: A slow hook is left running, and its late failure goes to onProblem
    Given the turn's judge hook is `async () => { while (!notes.turnAtItsEnd) await sleep(10); throw new Error('late'); }`
    And the turn's onProblem hook is `({ message }) => (notes[message] = true)`
    When in a turn the model replies { say: Yes. }
    Then the turn stops as "answered"
    And the turn's problems are like [{ source: judge, message: "…still running…" }]
    And once the host has noted "late", the turn is as it was when it ended

  Scenario: A turn that ran out of time is recorded too
    Given the turn has { budget: { timeoutMs: 0 } }
    And the turn's record hook is `(decision) => (notes.recorded = decision)`
    When in a turn the model replies { say: Yes. }
    Then the host's notes are like { recorded: { stopReason: deadline } }
