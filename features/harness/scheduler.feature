Feature: Readers run together, and a writer runs alone
  "a + b, c" means that a and b ran side by side, and c after both.

  Background:
    Given the turn has these tools:
      """
      slow: { code: 'import time; time.sleep(0.3); return "slow"', capabilities: { writes: false } }
      quick: { code: return "quick", capabilities: { writes: false } }
      table: { code: return 1, capabilities: { writes: false }, resources: "(input) => input.tables.slice()" }
      write: { code: return 1, capabilities: { writes: true } }
      unsaid: return 1
      """

  Scenario: Results keep the model's order
    When in a turn the model replies [{ call: slow }, { call: quick }]
    Then the sandbox ran "slow + quick"
    And the model is sent result 1 as { value: slow }
    And the model is sent result 2 as { value: quick }
    And the turn's traces are like [{}, { name: slow, status: completed }, { name: quick, status: completed }, {}]

  Scenario: A writer runs alone, as does a tool that does not say, and no call overtakes them
    When in a turn the model replies [{ call: quick }, { call: write }, { call: unsaid }, { call: slow }, { call: quick, with: { n: 2 } }]
    Then the sandbox ran "quick, write, unsaid, slow + quick"

  Scenario: In a read-only context every tool is a reader
    Given a read-only skill context
    When in a turn the model replies [{ call: unsaid }, { call: quick }]
    Then the sandbox ran "unsaid + quick"

  Scenario: Readers that share a resource take turns
    When in a turn the model replies [{ call: table, with: { tables: [a, b] } }, { call: table, with: { tables: [c] } }, { call: table, with: { tables: [b] } }]
    Then the sandbox ran "table + table, table"

  Scenario: A call whose resources cannot be told runs alone
    When in a turn the model replies [{ call: table }, { call: quick }]
    Then the sandbox ran "table, quick"
    And the turn's problems are like [{ source: resources }]

  Scenario: A host tool runs alone
    Given the turn has these host tools:
      """
      host: async ({ n }) => { (notes.order ??= []).push(`start ${n}`); await sleep(20); notes.order.push(`end ${n}`); }
      """
    When in a turn the model replies [{ call: quick }, { call: host, with: { n: 1 } }, { call: host, with: { n: 2 } }, { call: slow }]
    Then the sandbox ran "quick, slow"
    And the host's notes are like { order: [start 1, end 1, start 2, end 2] }

  Scenario: Running together can be turned off
    Given the turn has { parallel: false }
    When in a turn the model replies [{ call: slow }, { call: quick }]
    Then the sandbox ran "slow, quick"
