Feature: Tracing calls
  A host's telemetry makes a span of each call from the tracing channel "inline-tool-executor:call". Traces travel far,
  so they hold nothing that a tool was given or said.

  Background:
    Given a writable skill context with { env: { KEY: hush-env } }
    And a subscriber to the tracing channel

  Rule: Each call is traced once, without its secrets

    Scenario Outline: A call that ends as <code>
      Given the tool is <tool>
      And the call has { input: hush-input, args: [hush-args], stdin: hush-stdin }
      When I execute the inline tool
      Then the call was traced once, as <trace>
      And no trace holds "hush"

      Examples:
        | code         | tool                                                        | trace                                                                    |
        | a success    | { name: greet, code: "print('hush'); return input_data" }   | { toolName: greet, language: python, result: { success: true } }         |
        | exit         | { language: bash, code: "echo $KEY >&2; exit 3" }           | { language: bash, result: { success: false, errorCode: exit, exitCode: 3 } } |
        | invalid-tool | { language: hush, code: hush }                              | { language: null, result: { errorCode: invalid-tool } }                  |

    @needs-sessions
    Scenario Outline: A call in a session, <where>
      Given a session
      And the tool is <tool>
      When I execute the inline tool
      Then the call was traced once, as { result: { success: true, state: kept } }

      Examples:
        | where             | tool                                  |
        | in its cell       | { code: "1" }                         |
        | in a cell apart   | { code: "def f(): pass", entry: f }   |

    Scenario: The host's own mistake is an error, with its code alone
      Given a python tool `pass`
      And the call has { hush: 1 }
      When I try to execute the inline tool
      Then it throws "invalid-option" and says "hush"
      And the trace ended in the error "invalid-option"
      And no trace holds "hush"

  Rule: The host's own code runs within the call's span

    Scenario: A host function sees the store of its call, though the cell was started by the one before
      Given the call has a host function that gives the id in the subscriber's store
      When I run the python tool `return host.span()`
      And I run the python tool `return host.span()`
      Then the value of each call is its own id
