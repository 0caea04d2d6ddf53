Feature: Measuring a skill over repeated attempts
  One good run proves little of a skill. runSuite tries each case of a suite several times and gives a pass rate with
  its 95% interval. An adapter runs the attempts: by default here, the inline adapter, which runs tools in the
  sandbox. An attempt that says nothing of the skill is unknown, and never a pass or a failure.

  Background:
    Given a skill to measure whose tool "count" is `return len(input_data["text"].split())`
    And a suite with the one case { tool: count, input: { text: one two }, expect: [{ type: exit_code, equals: 0 }] }

  Rule: A case is tried several times, and its verdicts are counted

    @every-backend
    Scenario: Each case runs five times, each time in a workspace of its own
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: append
            code: |
              open("log.txt", "a").write("+")
              return open("log.txt").read()
        """
      And the file "fixture/log.txt" with "start"
      And a suite with the one case { tool: append, fixture: fixture, expect: [{ type: value, equals: start+ }] }
      When I measure the skill
      Then the attempts end as "pass, pass, pass, pass, pass"
      And the run's measurement is true
      And the run's host is { name: inline, mode: enforced }
      And the progress has { told: [1/5, 2/5, 3/5, 4/5, 5/5] }
      And "fixture/log.txt" holds "start"
      And running `find {state}/sandboxes {state}/mirrors {folder}/tmp -mindepth 1` prints ""
      And running `ls -A {state} | xargs` prints "hosts mirrors packages sandboxes"

    Scenario: A single attempt is marked as no measurement
      Given a mock adapter whose attempts go "5 pass"
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "pass"
      And the run's measurement is false

    Scenario Outline: Fail outranks unknown, which outranks pass, and unknown attempts stay out of the rate
      Given a mock adapter whose attempts go "<attempts>"
      When I measure the skill
      Then the run's verdict is <verdict>
      And the first case has { counts: <counts>, passRate: <rate>, interval: [<low>, <high>] }

      Examples:
        | attempts                  | verdict | counts                            | rate | low    | high   |
        | 10 pass                   | pass    | { pass: 10, fail: 0, unknown: 0 } | 1    | 0.7225 | 1      |
        | 10 fail                   | fail    | { pass: 0, fail: 10, unknown: 0 } | 0    | 0      | 0.2775 |
        | 5 pass, 2 unknown         | unknown | { pass: 5, fail: 0, unknown: 2 }  | 1    | 0.5655 | 1      |
        | 8 pass, 1 unknown, 2 fail | fail    | { pass: 8, fail: 2, unknown: 1 }  | 0.8  | 0.4902 | 0.9433 |
        | 3 unknown                 | unknown | { pass: 0, fail: 0, unknown: 3 }  | 0    | 0      | 1      |

  Rule: Trouble around the skill is unknown, and the rest of the run stands

    @slow
    Scenario Outline: An adapter that misbehaves costs one attempt
      Given a suite with the one case { tool: count, timeout: 0.5, expect: [{ type: exit_code, equals: 0 }] }
      And an adapter whose second attempt <misbehaves>
      When I measure the skill with { repeats: 3 }
      Then the attempts end as "pass, unknown, pass"
      And attempt 2 is put down to "<reason>"

      Examples:
        | misbehaves                         | reason                                     |
        | throws the error "at once"         | at once                                    |
        | rejects with the text "later"      | later                                      |
        | throws an object with no prototype | something that has no message              |
        | never answers                      | No answer came within the timeout of 0.5 s |
        | gives its exit code as a text      | not of the right shape. answer.exitCode    |
        | answers undefined                  | not of the right shape                     |
        | gives only its stdout              | cannot see the exit code                   |

    Scenario: An adapter that cannot describe itself has measured nothing
      Given an adapter that cannot describe itself
      When I measure the skill
      Then the attempts end as "unknown, unknown, unknown, unknown, unknown"
      And attempt 5 is put down to "no such account"

    Scenario: A sandbox that cannot start says nothing of the skill
      Given an executor with { interpreters: { python: "{outside}/python" } }
      When I measure the skill with { repeats: 2 }
      Then the attempts end as "unknown, unknown"
      And attempt 1 is put down to "unavailable"

  Rule: The caller can watch, bound and cancel a run

    Scenario: A cancelled run keeps what was done
      Given a mock adapter whose attempts go "5 pass"
      When I measure the skill, but the run is cancelled during its third attempt
      Then the attempts end as "pass, pass, unknown, unknown, unknown"
      And attempt 3 is put down to "The run was cancelled"

    Scenario: A progress callback cannot break a run
      Given a mock adapter whose attempts go "5 pass"
      When I measure the skill, but the progress callback throws
      Then the run's verdict is pass
      And the progress has { told: [1/5, 2/5, 3/5, 4/5, 5/5] }

    @slow
    Scenario: Concurrency is bounded
      When a host runs:
        """
        import { setTimeout } from 'node:timers/promises';
        import { loadSuite, runSuite } from 'inline-tool-executor/suite';
        import { MockAdapter } from 'inline-tool-executor/suite/testing';
        let [running, most] = [0, 0];
        const adapter = new MockAdapter(async () => {
          most = Math.max(most, ++running);
          do await setTimeout(20); while (most < 3);
          running--;
          return {};
        });
        await runSuite(await loadSuite(`${sandboxDir}/suite.yaml`), adapter, { concurrency: 3, repeats: 12 });
        console.log(`${most} at once`);
        """
      Then the host prints "3 at once"

    Scenario Outline: A wrong option is named
      Given a mock adapter whose attempts go "5 pass"
      When I try to measure the skill with <options>
      Then it throws "invalid-option" and says "<words>"

      Examples:
        | options                     | words                   |
        | { repeats: 0 }              | options.repeats         |
        | { repeats: 1000000000 }     | options.repeats         |
        | { repeat: 3 }               | repeat                  |
        | { store: runs }             | RunStore.open()         |
        | { redisUrl: "localhost:1" } | must look like redis:// |

  Rule: The inline adapter holds a tool to the sandbox

    Scenario: A tool that runs out of time has failed, since the sandbox saw it
      Given an executor with { limits: { timeoutMs: 300 } }
      And a skill to measure whose tool "count" is `import time; time.sleep(20)`
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "fail"
      And attempt 1 is put down to "timeout"

    @every-backend
    Scenario: The sandbox stops a write outside the workspace; without it, the run says that it only observed
      Given a skill to measure whose tool "leak" is `open("{outside}/leak.txt", "w").write("out")`
      And a suite with the one case { tool: leak, expect: [{ type: side_effect, writes_only: [] }] }
      And the file "{outside}/leak.txt" with "mine"
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "fail"
      And "{outside}/leak.txt" holds "mine"
      Given an executor with { isolation: none }
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "unknown"
      And the run's host.mode is observed
      And "{outside}/leak.txt" holds "out"

    @slow
    Scenario: Tools reach the network only where the adapter grants it
      Given the host listens on TCP, UDP and Unix sockets
      And a skill to measure whose tool "count" is `import socket; socket.create_connection(("127.0.0.1", {tcp}))`
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "fail"
      When I measure the skill with { repeats: 1, network: true }
      Then the attempts end as "pass"

  Rule: The mock adapter is for tests only

    @slow
    Scenario: Made-up results stay in tests
      When a host runs:
        """
        console.log('MockAdapter' in (await import('inline-tool-executor/suite')));
        """
      Then the host prints "false"
      And the linter refuses an import of "./mock-adapter.js" in "src/suite/index.ts"
      And the linter refuses an import of "../../suite/testing.js" in "src/cli/commands/suite.ts"
      And the linter refuses an import of "inline-tool-executor/suite/testing" in "src/index.ts"
      And the linter allows an import of "./mock-adapter.js" in "src/suite/testing.ts"
