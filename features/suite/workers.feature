Feature: Running a suite on many machines
  With a Redis URL, a run sends its attempts to "inline-tool worker" processes. The skill and its fixtures travel
  through Redis, so a worker needs no checkout. The record is the one that a local run would give.

  Background:
    Given a skill to measure whose tool "nap" is `import time; time.sleep(0.5)`
    And a suite with the one case { tool: nap, prompt: Nap, expect: [{ type: exit_code, equals: 0 }] }

  Rule: Workers give the record that a local run would

    @needs-redis @slow
    Scenario: Workers that share no disk with the caller give the record of a local run
      Given a Redis server
      And the file "text-tools/scripts/show.py":
        """
        import os, sys, helpers.words
        if __name__ == "__main__":
            print(helpers.words.FIRST, open("link").read(), oct(os.stat("a.txt").st_mode), sorted(os.listdir()), sys.stdin.read())
            open("out.txt", "w").write(1 / int(sys.argv[1]) * "x" if sys.argv[1] == "0" else "x")
        """
      And the file "text-tools/scripts/helpers/words.py" with "FIRST = 'hello'"
      And someone runs `mkdir -p f/empty; printf é > f/a.txt; chmod 750 f/a.txt; ln -s a.txt f/link`
      And the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 2
        cases:
          - { id: good, tool: show, args: [1], stdin: in, fixture: f, expect: &e [{ type: stdout, pattern: 'hello é 0o100750 .*empty.* in' }] }
          - { id: bad, tool: show, args: [0], fixture: f, expect: *e }
          - { id: agent, prompt: Go, expect: *e }
        """
      When I measure the skill
      Then the attempts end as "pass, pass; fail, fail; unknown, unknown"
      When I send the suite to the workers
      And the sent run has connected
      And someone runs `rm -r {sandbox}`
      And a worker started by `inline-tool worker --redis {redis}`
      And I wait for the sent run
      Then the last two runs are the same but for their ids and times
      And the server keeps no job, and nothing else of the run but what expires

    @needs-redis @slow
    Scenario Outline: A cluster serves as well, whichever of its nodes the URL names
      Given a Redis Cluster <shape>
      And a worker started by `inline-tool worker --redis {redis}`
      When I send the suite to the workers with { repeats: 2 }
      And I wait for the sent run
      Then the attempts end as "pass, pass"

      Examples:
        | shape                         |
        | of one node                   |
        | whose first node holds no key |

    @needs-redis
    Scenario: A reason does not show where a worker keeps the skill
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis}`
      And the file "text-tools/scripts/where.py" with "import os, sys; sys.exit('Not in ' + os.path.dirname(os.path.dirname(__file__)) + '.')"
      And the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: where
            script: scripts/where.py
        """
      And a suite with the one case { tool: where, expect: [{ type: exit_code, equals: 0 }] }
      When I send the suite to the workers with { repeats: 1 }
      And I wait for the sent run
      Then the run's cases.0.attempts.0.evidence.stderr is "Not in $SKILL_DIR.\n"

    @needs-redis @slow
    Scenario: --timeout is pinned alike here and on a worker
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --timeout 50`
      When the shell runs `inline-tool suite suite.yaml --repeats 2 --timeout 50`
      And the shell runs `inline-tool suite suite.yaml --repeats 2 --redis {redis}`
      And the shell runs `inline-tool compare previous latest`
      Then the shell's status is 0
      And the shell's output holds `No pass rate fell`
      When the shell runs `inline-tool suite suite.yaml --repeats 2`
      And the shell runs `inline-tool compare previous latest`
      Then the shell's status is 3
      And the shell's output holds `The model pin differs…--timeout`

  @slow
  Rule: Secrets, and what is too large, do not travel

    @needs-redis
    Scenario: Named scripts and templates of variables travel, and a failure for want of what stays is unknown
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis}`
      And the file "lone/.scripts/show.py" with "import os, sys; print(open(os.path.dirname(__file__) + '/../' + sys.argv[1]).read())"
      And someone runs `cd lone; echo KEY= > .env.example; echo KEY=hunter2 | tee .env .env.local .scripts/token`
      And the file "lone/show.yaml" with "{ name: show, description: Shows, inline_tools: [{ name: show, script: .scripts/show.py }] }"
      And the file "suite.yaml":
        """
        skill: lone/show.yaml
        repeats: 1
        cases:
          - { id: secret, tool: show, args: [.env], expect: &e [{ type: stdout, pattern: KEY= }] }
          - { id: local, tool: show, args: [.env.local], expect: *e }
          - { id: hidden, tool: show, args: [.scripts/token], expect: *e }
          - { id: template, tool: show, args: [.env.example], expect: *e }
          - { id: absent, tool: show, args: [.environment], expect: *e }
        """
      When I measure the skill
      Then the attempts end as "pass; pass; pass; pass; fail"
      When the shell runs `inline-tool suite suite.yaml --json --redis {redis}`
      Then the shell's JSON is the run that was stored
      And the attempts end as "unknown; unknown; unknown; pass; fail"
      And attempt 1 is put down to "".env", which is not sent to workers"
      And the shell's status is 1
      And the shell's output holds `Workers do not get…".env", ".env.local", ".scripts/token"`
      And the shell's output lacks `hunter2`

    Scenario: What is too large to travel is refused before anything is sent
      Given a Redis URL at which nothing listens
      And someone runs `truncate -s 65M text-tools/data.bin`
      When I send the suite to the workers
      And I try to wait for the sent run
      Then it throws "invalid-option" and says "over the limit of 64 MiB"

  @slow
  Rule: A worker decides for itself what it runs, and with what rights

    @needs-redis
    Scenario: Two workers share the attempts, and run their own adapter whatever the caller names
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1`
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1`
      When the shell runs `inline-tool suite suite.yaml --repeats 8 --redis {redis} -- touch {outside}/hit`
      Then the shell's status is 0
      And the shell's output holds `ignored: the agent's command`
      And the shell's output holds `inline adapter…8/8`
      And "{outside}/hit" does not exist
      When worker 1 is ended by SIGTERM
      Then the worker has { output: '…, attempt …: pass…' }
      When worker 2 is ended by SIGTERM
      Then the worker has { output: '…, attempt …: pass…' }

    @needs-redis
    Scenario: A job cannot name a command or widen a sandbox
      Given a Redis server
      And the host listens on TCP, UDP and Unix sockets
      And the file "{outside}/secret" with "secret"
      And a worker started by `inline-tool worker --redis {redis} --timeout 3`
      Then jobs that were written by hand end like this:
        | forgery                                                                             | verdict | reason                       |
        | {}                                                                                  | pass    |                              |
        | { job: { command: [touch, '{outside}/hit'] } }                                      | unknown | Unrecognized key…command     |
        | { testCase: { readPaths: [/] } }                                                    | unknown | Unrecognized key…readPaths   |
        | { testCase: { fixture: '{outside}' } }                                              | unknown | fixture                      |
        | { tool: { root: '{outside}', code: 'open("{outside}/secret")' } }                   | fail    | secret                       |
        | { tool: { code: null, script: ../../outside/secret } }                              | fail    | inside root                  |
        | { tool: { capabilities: { network: true } } }                                       | fail    | network capability is denied |
        | { tool: { code: 'import socket; socket.create_connection(("127.0.0.1", {tcp}))' } } | fail    | Errno                        |
        | { tool: { limits: { timeoutMs: 50000 }, code: 'import time; time.sleep(10)' } }     | fail    | timeout                      |
        | { entries: [{ path: ../../outside/hit }] }                                          | unknown | inside the folder            |
        | { entries: [{ path: up, type: symlink, target: '{outside}' }, { path: up/hit }] }   | unknown | leads outside                |
        | { entries: [{ path: here, type: symlink, target: . }, { path: here/hit }] }         | unknown | does not lie in a folder     |
        | { entries: [{ path: a }], stored: tampered }                                        | unknown | does not match its digest    |
        | { job: { version: 2 } }                                                             | unknown | version 2, not 1             |
        | { stalls: 3 }                                                                       | unknown | 3 workers have died          |
      And "{outside}/hit" does not exist
      When worker 1 is ended by SIGTERM
      And a worker started by `inline-tool worker --redis {redis} --network`
      Then jobs that were written by hand end like this:
        | forgery                                                                                                              | verdict | reason |
        | { tool: { capabilities: { network: true }, code: 'import socket; socket.create_connection(("127.0.0.1", {tcp}))' } } | pass    |        |

    @needs-redis
    Scenario: Attempts by workers with different models are not mixed
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1 --model small -- sleep 0.5`
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1 --model large -- sleep 0.5`
      When I send the suite to the workers with { repeats: 6 }
      And I wait for the sent run
      Then at least 3 attempts pass, and the rest are unknown because "model pin differs from the other workers'"
      And the run's host.mode is observed

  @slow
  Rule: Whatever ends early, what was done is kept and counted once

    @needs-redis
    Scenario Outline: A worker that ends in mid-attempt loses nothing, and nothing counts twice
      Given a Redis server
      And a skill to measure whose tool "nap" is `import time; time.sleep(1)`
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1`
      When I send the suite to the workers with { repeats: 3 }
      And 1 attempt is done and a worker is in the next
      And worker 1 is ended by <signal>
      And the Redis server delivers the first report a second time, as a failure
      And a worker started by `inline-tool worker --redis {redis}`
      And I wait for the sent run
      Then the attempts end as "pass, pass, pass"
      And the progress has { told: [1/3, 2/3, 3/3] }
      And the server keeps no job, and nothing else of the run but what expires

      Examples:
        | signal  |
        | SIGKILL |
        | SIGTERM |

    @needs-redis
    Scenario: Cancelling a run stops its attempts and drops its jobs
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1 -- sleep 90`
      When I send the suite to the workers
      And 0 attempts are done and a worker is in the next
      And I cancel the sent run
      Then at least 0 attempts pass, and the rest are unknown because "The run was cancelled"
      And the server keeps no job, and nothing else of the run but what expires

    @needs-redis
    Scenario Outline: A run that loses its workers or its server keeps what was done
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1 -- sleep 0.3`
      When I send the suite to the workers with { repeats: 100, waitMs: <wait> }
      And 2 attempts are done and a worker is in the next
      And <event>
      And I wait for the sent run
      Then at least 2 attempts pass, and the rest are unknown because "<reason>"

      Examples:
        | event                        | wait | reason             |
        | worker 1 is ended by SIGTERM | 500  | No worker has been |
        | the Redis server is killed   | 3000 | has not answered   |

    @needs-redis
    Scenario: A worker outlasts a server that restarts, and the run that was lost says so
      Given a Redis server
      And a worker started by `inline-tool worker --redis {redis} --concurrency 1 -- sleep 0.3`
      When I send the suite to the workers with { repeats: 100 }
      And 1 attempt is done and a worker is in the next
      And the Redis server restarts empty
      And I wait for the sent run
      Then at least 1 attempt passes, and the rest are unknown because "lost the run's jobs"
      When I send the suite to the workers with { repeats: 2 }
      And I wait for the sent run
      Then the attempts end as "pass, pass"

  @slow
  Rule: A run that cannot begin says why

    @needs-redis
    Scenario: With no worker, or the wrong password, there is a message and no hang
      Given a Redis server whose password is "right"
      When the shell runs `inline-tool suite suite.yaml --wait 0.5 --redis redis://:right@127.0.0.1:{redisPort}`
      Then the shell's status is 3
      And the shell's output holds `No worker has been on {redis} for 0.5 s. Start one with "inline-tool worker`
      When the shell runs `inline-tool suite suite.yaml --redis redis://:hunter2@127.0.0.1:{redisPort}`
      Then the shell's status is 3
      And the shell's output holds `Put the right password in the URL`
      And the shell's output lacks `hunter2`

    Scenario Outline: Nor with no server
      Given a Redis URL at which nothing listens
      When the shell runs `inline-tool <command> --redis {redis}`
      Then the shell's status is 3
      And the shell's output holds `Cannot use the Redis server at {redis} (connect ECONNREFUSED…Start it`

      Examples:
        | command          |
        | suite suite.yaml |
        | worker           |
