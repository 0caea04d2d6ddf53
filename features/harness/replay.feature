Feature: A call that has already succeeded is not run again

  Scenario: The order of keys does not matter, and the order of a list does
    Given the turn has these tools:
      """
      find: return 1
      """
    When in a turn the model replies:
      """
      - { call: find, with: { a: 1, b: { c: [1, 2], d: 4 } } }
      - { call: find, with: { b: { d: 4, c: [1, 2] }, a: 1 } }
      - { call: find, with: { a: 1, b: { c: [2, 1], d: 4 } } }
      """
    Then the turn's outcomes are "result, denied:duplicate, result"
    And the model is sent result 2 like { warning: "…already…", denied: duplicate, duplicate_of: call_1, error: <absent> }
    And the sandbox ran "find, find"

  Scenario: Twins in one reply run once
    Given a read-only skill context
    And the turn has these tools:
      """
      find: return 1
      """
    When in a turn the model replies [{ call: find }, { call: find }]
    Then the turn's outcomes are "result, denied:duplicate"

  Scenario: Failures and time-outs may be tried again
    Given the turn has these tools:
      """
      broken: raise ValueError()
      slow: { code: "import time; time.sleep(100)", limits: { timeoutMs: 50 } }
      """
    When in a turn the model replies [{ call: broken }, { call: slow }], [{ call: broken }, { call: slow }]
    Then the turn's outcomes are "failure:exception, timeout, failure:exception, timeout"

  Scenario Outline: Only a tool that says so is run twice
    Given the turn has these tools:
      """
      append: { code: 'open("log.txt", "a").write("x")', idempotent: <idempotent> }
      """
    When in a turn the model replies { call: append }, { call: append }
    Then "log.txt" holds "<log>"

    Examples:
      | idempotent | log |
      | false      | xx  |
      | true       | x   |

  Scenario: A host tool is taken to be idempotent too, unless it says otherwise
    Given the turn has these host tools:
      """
      look: () => 1,
      roll: { execute: () => 4, idempotent: false }
      """
    When in a turn the model replies [{ call: look }, { call: look }], [{ call: roll }, { call: roll }]
    Then the turn's outcomes are "result, denied:duplicate, result, result"

  Scenario: A host tool may change what another one did or would answer
    Given the turn has these host tools:
      """
      get: () => notes.colour,
      set: ({ colour }) => void (notes.colour = colour)
      """
    When in a turn the model replies:
      """
      - [{ call: set, with: { colour: red } }, { call: get }]
      - [{ call: set, with: { colour: blue } }, { call: get }]
      - { call: set, with: { colour: red } }
      """
    Then the model is sent result 4 as { value: blue }
    And the host's notes are like { colour: red }

  Scenario: After a conflict, the file can be read again
    Given a writable skill context holding "a.txt" with "old"
    And the turn has these tools:
      """
      read: return open("a.txt").read()
      write: open("a.txt", "w").write("new")
      """
    And the turn is given confirmWrite as `async () => { await context.write('a.txt', 'mine'); return true; }`
    When in a turn the model replies { call: read }, { call: write }, { call: read }
    Then the turn's outcomes are "result, failure:conflict, result"
    And the model is sent result 3 as { value: mine }

  Scenario: Once an artifact is gone, the tool that made it can run again
    Given an artifact store with { ttlMs: 1 }
    And the turn's beforeTool hook is `() => sleep(20)`
    And the turn has these tools:
      """
      report: return "x" * 13000
      """
    When in a turn the model replies { call: report }, { call: read_artifact, with: { id: $artifact } }, { call: report }
    Then the turn's outcomes are "artifact, failure:not-found, artifact"

  @every-backend
  Scenario: Read, write, read gives the new content, and an earlier write can be made again
    Given a writable skill context holding "a.txt" with "old"
    And the turn has these tools:
      """
      read: { code: 'return open("a.txt").read()', capabilities: { writes: false } }
      write: open("a.txt", "w").write(input_data["text"])
      """
    When in a turn the model replies:
      """
      - { call: read }
      - [{ call: write, with: { text: new } }, { call: read }]
      - [{ call: write, with: { text: newer } }, { call: write, with: { text: new } }]
      """
    Then the model is sent result 1 as { value: old }
    And the model is sent result 3 as { value: new }
    And "a.txt" holds "new"

  Scenario: A write that was not kept ends nothing
    Given the turn has these tools:
      """
      read: return 1
      write: open("a.txt", "w"); raise ValueError()
      """
    When in a turn the model replies [{ call: read }, { call: write }, { call: read }]
    Then the turn's outcomes are "result, failure:exception, denied:duplicate"

  Scenario: A host tool may have written, so a read after it is run again
    Given a writable skill context holding "a.txt" with "old"
    And the turn has these tools:
      """
      read: return open("a.txt").read()
      """
    And the turn has these host tools:
      """
      download: () => context.write('a.txt', 'new')
      """
    When in a turn the model replies [{ call: read }, { call: download }, { call: read }]
    Then the model is sent result 3 as { value: new }

  Scenario: The next turn remembers nothing
    Given the turn has these host tools:
      """
      look: () => 1
      """
    When in a turn the model replies { call: look }
    And in the next turn the model replies { call: look }
    Then the turn's outcomes are "result"
