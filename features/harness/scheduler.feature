Feature: Readers run together, and a writer runs alone
  A model often asks for several calls in one reply. Those that cannot disturb one another run side by side, to save
  time. "a + b, c" means that a and b ran side by side, and c after both.

  Background:
    Given the turn has these tools:
      """
      slow: { code: 'import time; time.sleep(0.3); return "slow"', capabilities: { writes: false } }
      quick: { code: return "quick", capabilities: { writes: false } }
      table: { code: return 1, capabilities: { writes: false } }
      write: { code: return 1, capabilities: { writes: true } }
      unsaid: return 1
      """
    And resources of "table" returns the list "tables" of its input

  Rule: Calls that only read run together

    Scenario: Results keep the model's order
      When in a turn the model calls "slow" and "quick"
      Then the tools ran as "slow + quick"
      And the model is sent result 1 as { value: slow }
      And the model is sent result 2 as { value: quick }
      And the turn's traces are like [{}, { name: slow, status: completed }, { name: quick, status: completed }, {}]

    Scenario: In a read-only context every tool is a reader
      Given a read-only skill context
      When in a turn the model calls "unsaid" and "quick"
      Then the tools ran as "unsaid + quick"

    Scenario: Running together can be turned off
      Given the turn has { parallel: false }
      When in a turn the model calls "slow" and "quick"
      Then the tools ran as "slow, quick"

  Rule: A call that may change something runs alone, in its place

    @slow
    Scenario: A writer runs alone, as does a tool that does not say, and no call overtakes them
      When in a turn the model calls "quick" and "write" and "unsaid" and "slow" and "quick" with { n: 2 }
      Then the tools ran as "quick, write, unsaid, slow + quick"

    Scenario: A host tool runs alone
      Given a host tool "host" that waits 20 ms
      When in a turn the model calls "quick" and "host" with { n: 1 } and "host" with { n: 2 } and "slow"
      Then the tools ran as "quick, host, host, slow"
      And the host tool "host" was called with { n: 1 }, { n: 2 }

  Rule: Readers can name what they cannot share

    Scenario: Readers that share a resource take turns
      When in a turn the model calls "table" with { tables: [a, b] } and "table" with { tables: [c] } and "table" with { tables: [b] }
      Then the tools ran as "table + table, table"

    Scenario: A call whose resources cannot be told runs alone
      When in a turn the model calls "table" and "quick"
      Then the tools ran as "table, quick"
      And the turn's problems are like [{ source: resources }]
