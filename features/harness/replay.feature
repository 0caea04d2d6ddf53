Feature: A call that has already succeeded is not run again
  Models repeat themselves, which wastes the budget and can repeat an effect. Within a turn, a second call with the
  same input is answered with a pointer to the first, for as long as that answer still holds.

  Rule: The same tool with the same input is a duplicate

    Scenario: The order of keys does not matter, and the order of a list does
      Given the turn has these tools:
        """
        find: return 1
        """
      When in a turn the model:
        | calls "find" with { a: 1, b: { c: [1, 2], d: 4 } } |
        | calls "find" with { b: { d: 4, c: [1, 2] }, a: 1 } |
        | calls "find" with { a: 1, b: { c: [2, 1], d: 4 } } |
      Then the turn's outcomes are "result, denied:duplicate, result"
      And the model is sent result 2 like { warning: "…already…", denied: duplicate, duplicate_of: call_1, error: <absent> }
      And the tools ran as "find, find"

    Scenario: Twins in one reply run once
      Given a read-only skill context
      And the turn has these tools:
        """
        find: return 1
        """
      When in a turn the model calls "find" and "find"
      Then the turn's outcomes are "result, denied:duplicate"

    Scenario: Failures and time-outs may be tried again
      Given the turn has these tools:
        """
        broken: raise ValueError()
        slow: { code: "import time; time.sleep(100)", limits: { timeoutMs: 50 } }
        """
      When in a turn the model calls "broken" and "slow", then calls "broken" and "slow"
      Then the turn's outcomes are "failure:exception, timeout, failure:exception, timeout"

    Scenario: The next turn remembers nothing
      Given a host tool "look" that returns 1
      When in a turn the model calls "look"
      And in the next turn the model calls "look"
      Then the turn's outcomes are "result"

  Rule: A tool can ask to run every time

    Scenario Outline: Only a tool that says so is run twice
      Given the turn has these tools:
        """
        append: { code: 'open("log.txt", "a").write("x")', idempotent: <idempotent> }
        """
      When in a turn the model calls "append", then calls "append"
      Then "log.txt" holds "<log>"

      Examples:
        | idempotent | log |
        | false      | xx  |
        | true       | x   |

    Scenario: A host tool is taken to be idempotent too, unless it says otherwise
      Given a host tool "look" that returns 1
      And a host tool "roll" that returns 4
      And the host tool "roll" has { idempotent: false }
      When in a turn the model calls "look" and "look", then calls "roll" and "roll"
      Then the turn's outcomes are "result, denied:duplicate, result, result"

  Rule: Whatever may have changed the answer lets a call run again

    @every-backend @slow
    Scenario: Read, write, read gives the new content, and an earlier write can be made again
      Given a writable skill context holding "a.txt" with "old"
      And the turn has these tools:
        """
        read: { code: 'return open("a.txt").read()', capabilities: { writes: false } }
        write: open("a.txt", "w").write(input_data["text"])
        """
      When in a turn the model:
        | calls "read"                                                      |
        | calls "write" with { text: new } and "read"                       |
        | calls "write" with { text: newer } and "write" with { text: new } |
      Then the model is sent result 1 as { value: old }
      And the model is sent result 3 as { value: new }
      And "a.txt" holds "new"

    Scenario: A write that was not kept ends nothing
      Given the turn has these tools:
        """
        read: return 1
        write: open("a.txt", "w"); raise ValueError()
        """
      When in a turn the model calls "read" and "write" and "read"
      Then the turn's outcomes are "result, failure:exception, denied:duplicate"

    Scenario: A host tool may have written, so a read after it is run again
      Given a writable skill context holding "a.txt" with "old"
      And the turn has these tools:
        """
        read: return open("a.txt").read()
        """
      And a host tool "download" that writes "new" to "a.txt"
      When in a turn the model calls "read" and "download" and "read"
      Then the model is sent result 3 as { value: new }

    Scenario: A host tool may change what another one did or would answer
      Given a host tool "get" that returns what was remembered
      And a host tool "set" that remembers its input
      When in a turn the model:
        | calls "set" with { colour: red } and "get"  |
        | calls "set" with { colour: blue } and "get" |
        | calls "set" with { colour: red }            |
      Then the model is sent result 4 as { value: { colour: blue } }
      And the host tool "set" was called with { colour: red }, { colour: blue }, { colour: red }

    Scenario: After a conflict, the file can be read again
      Given a writable skill context holding "a.txt" with "old"
      And the turn has these tools:
        """
        read: return open("a.txt").read()
        write: open("a.txt", "w").write("new")
        """
      And confirmWrite writes "mine" to "a.txt", then returns true
      When in a turn the model calls "read", then calls "write", then calls "read"
      Then the turn's outcomes are "result, failure:conflict, result"
      And the model is sent result 3 as { value: mine }

    Scenario: Once an artifact is gone, the tool that made it can run again
      Given an artifact store with { ttlMs: 1 }
      And the beforeTool hook waits 20 ms
      And the turn has these tools:
        """
        report: return "x" * 13000
        """
      When in a turn the model calls "report", then calls "read_artifact" with { id: $artifact }, then calls "report"
      Then the turn's outcomes are "artifact, failure:not-found, artifact"
