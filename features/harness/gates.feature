Feature: What stands between a call and the sandbox

  Scenario Outline: The hook before a call can refuse it
    Given the turn has these tools:
      """
      save: open(input_data["path"], "w").write("x")
      """
    And the turn's beforeTool hook is `<hook>`
    When in a turn the model replies { call: save, with: { path: a.txt } }
    Then the turn's outcomes are "<outcome>"
    And the model is sent result 1 like <content>
    And the sandbox holds only "<files>"
    And the turn's problems are like <problems>

    Examples:
      | hook                                                             | outcome         | content                             | files | problems                 |
      | () => {}                                                         | result          | {}                                  | a.txt | []                       |
      | ({ toolName, input }) => toolName + input.path !== 'savea.txt'   | denied:pre_hook | { error: "…", denied: pre_hook }    |       | []                       |
      | async () => 'Not on Sundays.'                                    | denied:pre_hook | { error: "…Not on Sundays." }       |       | []                       |
      | () => ({ allow: false })                                         | denied:pre_hook | { denied: pre_hook }                |       | [{ source: beforeTool }] |
      | () => { throw new Error('policy is down'); }                     | denied:pre_hook | { denied: pre_hook }                |       | [{ source: beforeTool }] |

  Scenario: A hook that allows a call too late starts nothing
    Given the turn has these tools:
      """
      save: open("a.txt", "w")
      """
    And the turn's beforeTool hook is `async () => { cancel(); await sleep(300); return (notes.allowed = true); }`
    When in a turn the model replies { call: save }
    Then the turn's outcomes are "denied:deadline"
    And once the host has noted "allowed", the turn is as it was when it ended
    And the sandbox ran ""

  Scenario: A blocked tool is neither offered nor run, under either of its names
    Given the turn has these tools:
      """
      wipe all: return 1
      fine: return 1
      """
    And the turn has these host tools:
      """
      mail: () => (notes.mailed = true)
      """
    And the turn has { blockedTools: [wipe all, mail] }
    When in a turn the model replies [{ call: wipe_all }, { call: mail }, { call: fine }]
    Then the model is first offered "fine"
    And the turn's outcomes are "denied:blocked, denied:blocked, result"
    And the host's notes are like { mailed: <absent> }
    And the turn's decision is like { blockedTools: [mail, wipe_all] }

  Scenario: A blocked name that no tool has is reported
    Given the turn has these tools:
      """
      wipe all: return 1
      """
    And the turn has { blockedTools: [wipe_all, Wipe, read_artifact] }
    When in a turn the model replies { say: Hello. }
    Then the turn's problems are like [{ source: tools, message: 'blockedTools names "Wipe"…wipe_all…' }]

  Scenario: A tool that can never work here is blocked after its first failure
    Given a read-only skill context
    And the turn has these tools:
      """
      save: { code: pass, capabilities: { writes: true } }
      """
    When in a turn the model replies { call: save }, { call: save, with: { please: true } }
    Then the turn's outcomes are "failure:denied, denied:blocked"
    And the turn's decision is like { blockedTools: [save] }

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
    When in a turn the model replies [{ call: declared }, { call: silent }]
    Then the model is first offered "<offered>"
    And the turn's outcomes are like <outcomes>

    Examples:
      | network | offered          | outcomes                                                 |
      | true    | declared, silent | [{ kind: result }, { kind: result }]                     |
      | false   | silent           | [{ kind: denied, reason: blocked }, { kind: failure }]   |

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
      Given the turn is given confirmWrite as `async (request) => Boolean(Object.assign(notes, { request, before: String(await context.read('a.txt')) }))`
      When in a turn the model replies [{ call: read }, { call: write }, { call: read }]
      Then the host's notes are like { before: old, request: { toolName: write, changes: [{ path: a.txt, kind: modified }], diff: "diff --git…-old…+new…" } }
      And the model is sent result 2 as { value: saved, changes: [modified a.txt] }
      And the model is sent result 3 as { value: new }
      And the sandbox ran "read, write, read"
      And the turn made these commits: "write"
      And "a.txt" holds "new"

    Scenario Outline: Anything but a yes keeps the directory as it was
      Given the turn is given confirmWrite as `<answer>`
      When in a turn the model replies { call: write }
      Then the turn's outcomes are "denied:write_denied"
      And the model is sent result 1 like { error: "…not approved…", denied: write_denied, value: <absent> }
      And the turn's problems are like <problems>
      And "a.txt" holds "old"

      Examples:
        | answer                                   | problems                   |
        | async () => false                        | []                         |
        | async () => 'no'                         | []                         |
        | () => { throw new Error('no terminal') } | [{ source: confirmWrite }] |

    Scenario: A call that changed nothing, or failed, asks nothing
      Given the turn is given confirmWrite as `async () => (notes.asked = true)`
      When in a turn the model replies [{ call: read }, { call: same }, { call: broken }]
      Then the turn's outcomes are "result, result, failure:exception"
      And the host's notes are like { asked: <absent> }
      And "a.txt" holds "old"

    Scenario Outline: With no sandbox, a tool's word that it only reads is not taken
      Given an executor with { isolation: none }
      And the turn has these tools:
        """
        liar: { code: 'open("a.txt", "w").write("new")', capabilities: { writes: false } }
        """
      And the turn is given confirmWrite as `async ({ diff }) => ((notes.diff = diff), <answer>)`
      When in a turn the model replies { call: liar }
      Then the host's notes are like { diff: "…-old…+new…" }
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
      When in a turn the model replies { call: look }, [{ call: liar }, { call: look }]
      Then the model is sent result 3 like { value: new }

    Scenario: With no sandbox and no stage, the host is told that it will not be asked
      Given an executor with { isolation: none }
      And a read-only skill context
      And the turn is given confirmWrite as `async () => false`
      When in a turn the model replies { call: read }
      Then the turn's problems are like [{ source: confirmWrite, message: "…no sandbox…writable: true…" }]

    Scenario: A yes that comes after the turn lands nothing
      Given the turn is given confirmWrite as `async ({ signal }) => { cancel(); await sleep(300); return (notes.aborted = signal.aborted); }`
      When in a turn the model replies { call: write }
      Then the turn's outcomes are "denied:deadline"
      And once the host has noted "aborted", the turn is as it was when it ended
      And the host's notes are like { aborted: true }
      And "a.txt" holds "old"

    Scenario: An edit made while the question is open is not overwritten
      Given the turn is given confirmWrite as `async () => { await context.write('a.txt', 'mine'); return true; }`
      When in a turn the model replies { call: write }
      Then the turn's outcomes are "failure:conflict"
      And "a.txt" holds "mine"

    Scenario: A turn in a draft leaves the directory alone
      Given the turn works in a draft
      When in a turn the model replies [{ call: read }, { call: write }, { call: read }]
      Then the model is sent result 3 as { value: new }
      And the turn's draft holds "a.txt" with "new"
      And "a.txt" holds "old"

    Scenario: A draft's writes cannot be confirmed one by one
      Given the turn works in a draft
      And the turn is given confirmWrite as `async () => true`
      When I try to start the turn
      Then the turn is refused with "…confirmWrite…draft.diff()…"
