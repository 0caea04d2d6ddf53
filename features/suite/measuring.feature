Feature: Measuring a skill over repeated attempts

  Background:
    Given a skill to measure whose tool "count" is `return len(input_data["text"].split())`
    And a suite with the one case { tool: count, input: { text: one two }, expect: [{ type: exit_code, equals: 0 }] }

  @every-backend
  Scenario: Each case runs five times, each time in a workspace of its own
    Given a skill to measure with these tools:
      """
      append: |
        open("log.txt", "a").write("+")
        return open("log.txt").read()
      """
    And the file "fixture/log.txt" with "start"
    And a suite with the one case { tool: append, fixture: fixture, expect: [{ type: value, equals: start+ }] }
    When I measure the skill in the sandbox
    Then the attempts end as "pass, pass, pass, pass, pass"
    And the run record has measurement: true
    And the run record has host: { name: inline, mode: enforced }
    And progress was told once of each of 5 attempts
    And "fixture/log.txt" holds "start"
    And the run left nothing in the state folder or the temporary one

  Scenario: A single attempt is marked as no measurement
    When I measure a mock with { repeats: 1 }
    Then the attempts end as "pass"
    And the run record has measurement: false

  Scenario Outline: Fail outranks unknown, which outranks pass, and unknown attempts stay out of the rate
    When I measure a mock whose attempts go "<attempts>"
    Then the run record has verdict: <verdict>
    And the run record has cases.0.counts: <counts>
    And the case's rate is <rate>, from <low> to <high>

    Examples:
      | attempts                  | verdict | counts                            | rate | low    | high   |
      | 10 pass                   | pass    | { pass: 10, fail: 0, unknown: 0 } | 1    | 0.7225 | 1      |
      | 10 fail                   | fail    | { pass: 0, fail: 10, unknown: 0 } | 0    | 0      | 0.2775 |
      | 5 pass, 2 unknown         | unknown | { pass: 5, fail: 0, unknown: 2 }  | 1    | 0.5655 | 1      |
      | 8 pass, 1 unknown, 2 fail | fail    | { pass: 8, fail: 2, unknown: 1 }  | 0.8  | 0.4902 | 0.9433 |
      | 3 unknown                 | unknown | { pass: 0, fail: 0, unknown: 3 }  | 0    | 0      | 1      |

  Scenario Outline: An adapter that misbehaves costs one attempt
    Given a suite with the one case { tool: count, timeout: 0.5, expect: [{ type: exit_code, equals: 0 }] }
    When I measure an adapter whose second attempt does `<code>`
    Then the attempts end as "pass, unknown, pass"
    And attempt 2 is put down to "<reason>"

    Examples:
      | code                                       | reason                                     |
      | throw new Error("at once")                 | at once                                    |
      | return Promise.reject("later")             | later                                      |
      | throw Object.create(null)                  | something that has no message              |
      | return new Promise(() => {})               | No answer came within the timeout of 0.5 s |
      | return Promise.resolve({ exitCode: "0" })  | not of the right shape. answer.exitCode    |
      | return Promise.resolve()                   | not of the right shape                     |
      | return Promise.resolve({ stdout: "done" }) | cannot see the exit code                   |

  Scenario: An adapter that cannot describe itself has measured nothing
    When I measure an adapter that cannot describe itself
    Then the attempts end as "unknown, unknown, unknown, unknown, unknown"
    And attempt 5 is put down to "no such account"

  Scenario: A cancelled run keeps what was done
    When I measure a mock, and cancel during its third attempt
    Then the attempts end as "pass, pass, unknown, unknown, unknown"
    And attempt 3 is put down to "The run was cancelled"

  Scenario: A progress callback cannot break a run
    When I measure a mock with a progress callback that throws
    Then the run record has verdict: pass

  Scenario: Concurrency is bounded
    Then a run with concurrency 3 has just so many attempts under way

  Scenario Outline: A wrong option is named
    When I measure a mock with <options>
    Then the suite runner refuses with "invalid-option" and "<words>"

    Examples:
      | options                          | words                        |
      | { repeats: 0 }                   | options.repeats              |
      | { repeats: 1000000000 }          | options.repeats              |
      | { repeat: 3 }                    | repeat                       |
      | { store: runs }                  | RunStore.open()              |
      | { redisUrl: "localhost:1" }      | must look like redis://      |

  Scenario: A tool that runs out of time has failed, since the sandbox saw it
    Given an executor with { limits: { timeoutMs: 300 } }
    And a skill to measure whose tool "count" is `import time; time.sleep(20)`
    When I measure the skill in the sandbox with { repeats: 1 }
    Then the attempts end as "fail"
    And attempt 1 is put down to "timeout"

  Scenario: A sandbox that cannot start says nothing of the skill
    Given an executor with { interpreters: { python: "{outside}/python" } }
    When I measure the skill in the sandbox with { repeats: 2 }
    Then the attempts end as "unknown, unknown"
    And attempt 1 is put down to "unavailable"

  @every-backend
  Scenario: The sandbox stops a write outside the workspace; without it, the run says that it only observed
    Given a skill to measure whose tool "leak" is `open("{outside}/leak.txt", "w").write("out")`
    And a suite with the one case { tool: leak, expect: [{ type: side_effect, writes_only: [] }] }
    When I measure the skill without a sandbox, once
    Then the attempts end as "unknown"
    And the run record has host.mode: observed
    And "{outside}/leak.txt" holds "out"
    Given the file "{outside}/leak.txt" with "mine"
    When I measure the skill in the sandbox with { repeats: 1 }
    Then the attempts end as "fail"
    And "{outside}/leak.txt" holds "mine"

  Scenario: Tools reach the network only where the adapter grants it
    Given a listener for tools on a loopback port
    And a skill to measure whose tool "count" is `import socket; socket.create_connection(("127.0.0.1", {listener}))`
    When I measure the skill in the sandbox with { repeats: 1 }
    Then the attempts end as "fail"
    When I measure the skill in the sandbox with { repeats: 1, network: true }
    Then the attempts end as "pass"

  Scenario: Made-up results stay in tests
    Then the main suite entry point has no MockAdapter
    And the linter refuses an import of "./mock-adapter.js" in "src/suite/index.ts"
    And the linter refuses an import of "../../suite/testing.js" in "src/cli/commands/suite.ts"
    And the linter refuses an import of "inline-tool-executor/suite/testing" in "src/index.ts"
    And the linter allows an import of "./mock-adapter.js" in "src/suite/testing.ts"
