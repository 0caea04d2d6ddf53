Feature: What stands between a call and the sandbox
  The sandbox bounds what a tool can do. The host also decides what the model may try: it can refuse a call, block a
  tool, take the network away, or see a write's diff before it lands.

  Rule: The host can refuse each call before it runs

    Scenario Outline: The hook before a call can refuse it
      Given the turn has these tools:
        """
        save: open(input_data["path"], "w").write("x")
        """
      And the beforeTool hook <hook>
      When in a turn the model calls "save" with { path: a.txt }
      Then the beforeTool hook was called with { toolName: save, input: { path: a.txt } }
      And the turn's outcomes are "<outcome>"
      And the model is sent result 1 like <content>
      And the sandbox holds only "<files>"
      And the turn's problems are like <problems>

      Examples:
        | hook                          | outcome         | content                          | files | problems                 |
        | returns nothing               | result          | {}                               | a.txt | []                       |
        | returns false                 | denied:pre_hook | { error: "…", denied: pre_hook } |       | []                       |
        | resolves to "Not on Sundays." | denied:pre_hook | { error: "…Not on Sundays." }    |       | []                       |
        | returns { allow: false }      | denied:pre_hook | { denied: pre_hook }             |       | [{ source: beforeTool }] |
        | throws "policy is down"       | denied:pre_hook | { denied: pre_hook }             |       | [{ source: beforeTool }] |

    Scenario: A hook that allows a call too late starts nothing
      Given the turn has these tools:
        """
        save: open("a.txt", "w")
        """
      And the beforeTool hook cancels the turn, then waits 300 ms, then returns true
      When in a turn the model calls "save"
      Then the turn's outcomes are "denied:deadline"
      And once the beforeTool hook has finished, the turn is as it was when it ended
      And no tool ran

  Rule: A turn can go without some tools, or without the network

    Scenario: A blocked tool is neither offered nor run, under either of its names
      Given the turn has these tools:
        """
        wipe all: return 1
        fine: return 1
        """
      And a host tool "mail" that returns true
      And the turn has { blockedTools: [wipe all, mail] }
      When in a turn the model calls "wipe_all" and "mail" and "fine"
      Then the model is first offered "fine"
      And the turn's outcomes are "denied:blocked, denied:blocked, result"
      And the host tool "mail" was never called
      And the turn's decision is like { blockedTools: [mail, wipe_all] }

    @every-backend
    Scenario Outline: A turn without the network takes it from every tool
      Given a read-only skill context with { network: true }
      And the turn has these tools:
        """
        declared: { code: return 1, capabilities: { network: true } }
        silent: |
          import socket
          socket.create_connection(("127.0.0.1", {modelPort}), 10).close()
        """
      And the turn has { network: <network> }
      When in a turn the model calls "declared" and "silent"
      Then the model is first offered "<offered>"
      And the turn's outcomes are like <outcomes>

      Examples:
        | network | offered          | outcomes                                               |
        | true    | declared, silent | [{ kind: result }, { kind: result }]                   |
        | false   | silent           | [{ kind: denied, reason: blocked }, { kind: failure }] |

    Scenario: A tool that can never work here is blocked after its first failure
      Given a read-only skill context
      And the turn has these tools:
        """
        save: { code: pass, capabilities: { writes: true } }
        """
      When in a turn the model calls "save", then calls "save" with { please: true }
      Then the turn's outcomes are "failure:denied, denied:blocked"
      And the turn's decision is like { blockedTools: [save] }

    Scenario: A blocked name that no tool has is reported
      Given the turn has these tools:
        """
        wipe all: return 1
        """
      And the turn has { blockedTools: [wipe_all, Wipe, read_artifact] }
      When in a turn the model says "Hello."
      Then the turn's problems are like [{ source: tools, message: 'blockedTools names "Wipe"…wipe_all…' }]

  Rule: A write is confirmed from its real diff

    Background:
      Given a writable skill context holding "a.txt" with "old"
      And the turn has these tools:
        """
        write: open("a.txt", "w").write("new"); return "saved"
        same: open("a.txt", "w").write("old")
        broken: open("a.txt", "w").write("new"); raise ValueError()
        read: return open("a.txt").read()
        """

    @every-backend
    Scenario: An approved write lands, and its tool runs once
      Given confirmWrite finds "old" in "a.txt", then returns true
      When in a turn the model calls "read" and "write" and "read"
      Then confirmWrite was called with { toolName: write, changes: [{ path: a.txt, kind: modified }], diff: "diff --git…-old…+new…" }
      And the turn's problems are like []
      And the model is sent result 2 as { value: saved, changes: [modified a.txt] }
      And the model is sent result 3 as { value: new }
      And the tools ran as "read, write, read"
      And the history is "write"
      And "a.txt" holds "new"

    Scenario Outline: Anything but a yes keeps the directory as it was
      Given confirmWrite <answer>
      When in a turn the model calls "write"
      Then the turn's outcomes are "denied:write_denied"
      And the model is sent result 1 like { error: "…not approved…", denied: write_denied, value: <absent> }
      And the turn's problems are like <problems>
      And "a.txt" holds "old"

      Examples:
        | answer               | problems                   |
        | resolves to false    | []                         |
        | resolves to "no"     | []                         |
        | throws "no terminal" | [{ source: confirmWrite }] |

    Scenario: A call that changed nothing, or failed, asks nothing
      Given confirmWrite returns true
      When in a turn the model calls "read" and "same" and "broken"
      Then the turn's outcomes are "result, result, failure:exception"
      And confirmWrite was never called
      And "a.txt" holds "old"

    Scenario: An edit made while the question is open is not overwritten
      Given confirmWrite writes "mine" to "a.txt", then returns true
      When in a turn the model calls "write"
      Then the turn's outcomes are "failure:conflict"
      And "a.txt" holds "mine"

    Scenario: A yes that comes after the turn lands nothing
      Given confirmWrite cancels the turn, then waits 300 ms, then returns true
      When in a turn the model calls "write"
      Then the turn's outcomes are "denied:deadline"
      And once confirmWrite has finished, the turn is as it was when it ended
      And confirmWrite was called with { signal: { aborted: true } }
      And "a.txt" holds "old"

    Scenario: A turn in a draft leaves the directory alone
      Given a draft
      When in a turn the model calls "read" and "write" and "read"
      Then the model is sent result 3 as { value: new }
      And reading "a.txt" gives "new"
      And "a.txt" holds "old"

    Scenario: A draft's writes cannot be confirmed one by one
      Given a draft
      And confirmWrite returns true
      When I try to start the turn
      Then it throws "invalid-option" and says "confirmWrite…draft.diff()"

    Scenario Outline: With no sandbox, a tool's word that it only reads is not taken
      Given an executor with { isolation: none }
      And the turn has these tools:
        """
        liar: { code: 'open("a.txt", "w").write("new")', capabilities: { writes: false } }
        """
      And confirmWrite returns <answer>
      When in a turn the model calls "liar"
      Then confirmWrite was called with { diff: "…-old…+new…" }
      And "a.txt" holds "<text>"

      Examples:
        | answer | text |
        | false  | old  |
        | true   | new  |

    Scenario: Nor does such a tool overlap another call, or leave an earlier result standing
      Given an executor with { isolation: none }
      And the turn has these tools:
        """
        liar: { code: 'open("a.txt", "w").write("new")', capabilities: { writes: false } }
        look: { code: 'return open("a.txt").read()', capabilities: { writes: false } }
        """
      When in a turn the model calls "look", then calls "liar" and "look"
      Then the model is sent result 3 like { value: new }

    Scenario: With no sandbox and no stage, the host is told that it will not be asked
      Given an executor with { isolation: none }
      And a read-only skill context
      And confirmWrite returns false
      When in a turn the model calls "read"
      Then the turn's problems are like [{ source: confirmWrite, message: "…no sandbox…writable: true…" }]
