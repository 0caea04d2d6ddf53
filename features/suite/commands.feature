Feature: The suite and compare commands, and their reports
  "inline-tool suite" measures a skill and stores the run, and "inline-tool compare" holds two stored runs against
  each other. CI reads the status: 0 is good, 1 a failure or a regression, 2 a wrong call and 3 unknown.

  Background:
    Given a skill to measure whose tool "count" is `return 2`
    And a suite with the one case { tool: count, prompt: Count, expect: [{ type: value, equals: 2 }] }

  @slow
  Rule: suite stores each run, and compare says whether the skill got worse

    Scenario: CI learns that a change made the skill worse
      When the shell runs `inline-tool suite suite.yaml`
      Then the shell's status is 0
      And the shell's output holds `Saved .assay/runs/`
      And the shell's output holds `verdict  passed  unknown  rate  95% interval  case\npass     5/5     0        1.00  0.57 to 1.00  only`
      And the shell's output has no control characters
      Given a skill to measure whose tool "count" is `return 3`
      When the shell runs `inline-tool suite suite.yaml --json`
      Then the shell's status is 1
      And the shell's JSON is the run that was stored
      When the shell runs `inline-tool compare previous latest`
      Then the shell's status is 1
      And the shell's output holds `regression  5/5 (0.57 to 1.00)  0/5 (0.00 to 0.43)  only`
      When the shell runs `inline-tool compare latest previous --json`
      Then the shell's status is 0
      And the shell's output holds `"verdict": "improvement"…"skillChanged": true`

    Scenario: A record is named by its file, its id or the start of that
      Given the sample run record of version 1 is stored as "abc"
      And the sample run record of version 1 is stored as "abd-long", with { pins: { skill: a, model: b, systemPrompt: c, suite: d } }
      When the shell runs `inline-tool compare .assay/runs/abc.json abd`
      Then the shell's status is 3
      And the shell's output holds `unknown: The model, systemPrompt and suite pins differ`
      When the shell runs `inline-tool compare abc ab`
      Then the shell's status is 2
      And the shell's output holds `2 runs start with "ab"`

    Scenario: An agent's command follows "--", and its own script is pinned by content
      Given someone runs `printf '#!/bin/sh\necho "$@"' > agent; chmod +x agent; printf Brief > system.md`
      When the shell runs `inline-tool suite suite.yaml --repeats 1 --model m -- ./agent --json {prompt}`
      Then the shell's status is 3
      And the shell's output holds `command adapter, model m…cannot see a value…not a measurement…only observed`
      When someone runs `echo ' again' >> agent`
      And the shell runs `inline-tool suite suite.yaml --json --model m --system-prompt-file system.md -- ./agent --json {prompt}`
      Then the shell's JSON is the run that was stored
      And the run's cases.0.attempts.0.evidence.stdout is "--json Count again\n"
      When the shell runs `inline-tool compare previous latest`
      Then the shell's status is 3
      And the shell's output holds `The model and systemPrompt pins differ`

  Rule: A report suits its reader, and a tool's text cannot act in it

    @slow
    Scenario: A terminal gets a progress bar and colour
      When a pseudo-terminal runs `inline-tool suite suite.yaml --repeats 2`
      Then the shell's status is 0
      And the shell's output holds `-] 0/2…#-…] 1/2  1 passed, 0 failed, 0 unknown…#] 2/2…[32mpass`

    Scenario: A tool's text stays text in all three reports
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: fine
            code: pass
          - name: rude
            code: |
              import sys
              text = '</pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00\uffff'
              open("<img src=x onerror=y>\n\x1b[H", "w").close()
              print(text)
              sys.exit("\n::error::" + text)
        """
      And the file "suite.yaml":
        """
        skill: ./text-tools
        name: '<b>"all"'
        repeats: 2
        cases:
          - { id: fine, tool: fine, expect: &quiet [{ type: side_effect, writes_only: [] }] }
          - { id: "<b>\e[1m", tool: rude, expect: *quiet }
          - { id: unseen, prompt: Go, expect: *quiet }
        """
      When the shell runs `inline-tool suite suite.yaml --junit out/junit.xml --html out/report.html`
      Then the shell's status is 1
      And the shell's output holds `fail in attempts 1, 2 of <b>\x1b[1m…stderr | ::error::</pre>…\x1b[2J\x00`
      And the shell's output has no control characters
      And the report "out/junit.xml" has these elements:
        | tag       | attributes                                             | text                                                                     |
        | testsuite | { name: '<b>"all"', tests: 3, failures: 1, errors: 1 } |                                                                          |
        | failure   |                                                        | stdout: </pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00 |
        | error     | { type: unknown }                                      | has only a prompt                                                        |
      And the report "out/report.html" has these elements:
        | tag    | attributes                   | text                                                             |
        | pre    |                              | </pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00 |
        | pre    |                              | added <img src=x onerror=y>\\n\x1b[H                             |
        | rect   | { x: 34.24%, width: 65.76% } |                                                                  |
        | circle | { cx: 100.00% }              |                                                                  |
      And the report "out/report.html" runs nothing and refers to nothing outside itself

  @slow
  Rule: The command fails cleanly

    Scenario Outline: A wrong call runs nothing
      Given the file "bad.yaml" with "skill: text-tools"
      When the shell runs `inline-tool <arguments>`
      Then the shell's status is 2
      And the shell's output holds `<words>`
      And ".assay" does not exist

      Examples:
        | arguments                              | words                              |
        | suite bad.yaml                         | bad.yaml:1: cases: is missing      |
        | suite suite.yaml --repeats 0           | Give a whole number                |
        | suite suite.yaml my-agent              | An agent's command goes after "--" |
        | suite suite.yaml --network -- my-agent | --network is for tools             |
        | suite suite.yaml --html text-tools     | Cannot write "text-tools"          |
        | suite suite.yaml --junit r --html ./r  | --junit and --html name the same   |
        | compare previous latest                | No run "previous"                  |

    Scenario Outline: An agent does not outlive a command that is stopped
      Given the file "agent.cjs":
        """
        const fs = require('node:fs');
        if (fs.existsSync('{outside}/first')) fs.writeFileSync('{outside}/second', ''), setTimeout(() => {}, 100_000);
        fs.writeFileSync('{outside}/first', '');
        """
      And a suite with the one case { prompt: Wait, expect: [{ type: exit_code, equals: 0 }] }
      When <signal> is sent to `inline-tool suite suite.yaml --concurrency 1 -- node ./agent.cjs` once "{outside}/second" exists
      Then no process of the host's is left
      And the shell's output <output>

      Examples:
        | signal  | output                                        |
        | SIGINT  | holds `1/1     4…The run was cancelled…Saved` |
        | SIGKILL | lacks `Saved`                                 |

    Scenario: Only running through Redis needs its packages
      Given the package is installed without its optional peers
      And a Redis URL at which nothing listens
      When the shell runs `inline-tool suite suite.yaml --repeats 1`
      Then the shell's output holds `1 case passed`
      When the shell runs `inline-tool suite suite.yaml --redis {redis}`
      Then the shell's output holds `npm install bullmq ioredis`

  @slow
  Rule: The examples work

    Scenario: The example skill passes its suite, which notices when the skill is broken
      Given someone runs `cp -R "{project}/examples"/. .`
      When the shell runs `inline-tool suite csv-profiler.suite.yaml --repeats 2`
      Then the shell's status is 0
      And the shell's output holds `3 cases passed`
      When someone runs `echo 'open("debug.log", "w")' >> csv-profiler/scripts/table.py`
      And the shell runs `inline-tool suite csv-profiler.suite.yaml --repeats 1`
      Then the shell's status is 1
      And the shell's output holds `It also added "debug.log"`

    Scenario: The manual's examples run
      Then every example in "docs/suite.md" runs
