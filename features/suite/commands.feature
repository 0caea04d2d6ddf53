Feature: The suite and compare commands, and their reports

  Background:
    Given a skill to measure whose tool "count" is `return 2`
    And a suite with the one case { tool: count, prompt: Count, expect: [{ type: value, equals: 2 }] }

  Scenario: CI learns that a change made the skill worse
    When a suite's author runs `inline-tool suite suite.yaml`
    Then the author gets status 0 and reads "Saved .assay/runs/"
    And the author reads:
      """
      verdict  passed  unknown  rate  95% interval  case
      pass     5/5     0        1.00  0.57 to 1.00  only
      """
    And the author sees no control character
    Given a skill to measure whose tool "count" is `return 3`
    When a suite's author runs `inline-tool suite suite.yaml --json`
    Then the author gets status 1
    And what the author got is the stored record, as JSON
    When a suite's author runs `inline-tool compare previous latest`
    Then the author gets status 1 and reads "regression  5/5 (0.57 to 1.00)  0/5 (0.00 to 0.43)  only"
    When a suite's author runs `inline-tool compare latest previous --json`
    Then the author gets status 0 and reads ""verdict": "improvement"…"skillChanged": true"

  Scenario: A record is named by its file, its id or the start of that
    Given the sample run record is stored as "abc"
    And the sample run record is stored as "abd-long", with { pins: { skill: a, model: b, systemPrompt: c, suite: d } }
    When a suite's author runs `inline-tool compare .assay/runs/abc.json abd`
    Then the author gets status 3 and reads "unknown: The model, systemPrompt and suite pins differ"
    When a suite's author runs `inline-tool compare abc ab`
    Then the author gets status 2 and reads "2 runs start with "ab""

  Scenario: A terminal gets a progress bar and colour
    When a suite's author runs `inline-tool suite suite.yaml --repeats 2` on a terminal
    Then the author gets status 0 and reads "-] 0/2…#-…] 1/2  1 passed, 0 failed, 0 unknown…#] 2/2…[32mpass"

  Scenario: An agent's command follows "--", and its own script is pinned by content
    Given the suite's folder is changed by `printf '#!/bin/sh\necho "$@"' > agent; chmod +x agent; printf Brief > system.md`
    When a suite's author runs `inline-tool suite suite.yaml --repeats 1 --model m -- ./agent --json {prompt}`
    Then the author gets status 3 and reads "command adapter, model m…cannot see a value…not a measurement…only observed"
    When the suite's folder is changed by `echo ' again' >> agent`
    And a suite's author runs `inline-tool suite suite.yaml --json --model m --system-prompt-file system.md -- ./agent --json {prompt}`
    Then what the author got is the stored record, as JSON
    And the run record has cases.0.attempts.0.evidence.stdout: "--json Count again\n"
    When a suite's author runs `inline-tool compare previous latest`
    Then the author gets status 3 and reads "The model and systemPrompt pins differ"

  Scenario: A tool's text stays text in all three reports
    Given a skill to measure with these tools:
      """
      fine: pass
      rude: |
        import sys
        text = '</pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00\uffff'
        open("<img src=x onerror=y>\n\x1b[H", "w").close()
        print(text)
        sys.exit("\n::error::" + text)
      """
    And a suite of that skill:
      """
      name: '<b>"all"'
      repeats: 2
      cases:
        - { id: fine, tool: fine, expect: &quiet [{ type: side_effect, writes_only: [] }] }
        - { id: "<b>\e[1m", tool: rude, expect: *quiet }
        - { id: unseen, prompt: Go, expect: *quiet }
      """
    When a suite's author runs `inline-tool suite suite.yaml --junit out/junit.xml --html out/report.html`
    Then the author gets status 1 and reads "fail in attempts 1, 2 of <b>\x1b[1m…stderr | ::error::</pre>…\x1b[2J\x00"
    And the author sees no control character
    And the report "out/junit.xml" has a <testsuite> with { name: '<b>"all"', tests: 3, failures: 1, errors: 1 }
    And the report "out/junit.xml" has a <failure> with { text: 'stdout: </pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00' }
    And the report "out/junit.xml" has an <error> with { type: unknown, text: has only a prompt }
    And the report "out/report.html" has a <pre> with { text: '</pre></failure><script>alert(1)</script> ]]> &amp; "\x1b[2J\x00' }
    And the report "out/report.html" has a <pre> with { text: 'added <img src=x onerror=y>\n\x1b[H' }
    And the report "out/report.html" has a <rect> with { x: 34.24%, width: 65.76% }
    And the report "out/report.html" has a <circle> with { cx: 100.00% }
    And the report "out/report.html" runs nothing and refers to nothing outside itself

  Scenario Outline: A wrong call runs nothing
    Given the file "bad.yaml" with "skill: text-tools"
    When a suite's author runs `inline-tool <arguments>`
    Then the author gets status 2 and reads "<words>"
    And ".assay" does not exist

    Examples:
      | arguments                                 | words                             |
      | suite bad.yaml                            | bad.yaml:1: cases: is missing     |
      | suite suite.yaml --repeats 0              | Give a whole number               |
      | suite suite.yaml my-agent                 | An agent's command goes after "--" |
      | suite suite.yaml --network -- my-agent    | --network is for tools            |
      | suite suite.yaml --html text-tools        | Cannot write "text-tools"         |
      | suite suite.yaml --junit r --html ./r     | --junit and --html name the same  |
      | compare previous latest                   | No run "previous"                 |

  Scenario Outline: An agent does not outlive a command that is stopped
    Given an agent written in JavaScript:
      """
      if (fs.existsSync('{outside}/first')) fs.writeFileSync('{outside}/second', ''), setTimeout(() => {}, 100_000);
      fs.writeFileSync('{outside}/first', '');
      """
    And a suite with the one case { prompt: Wait, expect: [{ type: exit_code, equals: 0 }] }
    When a suite's author starts `inline-tool suite suite.yaml --concurrency 1 -- node ./agent.cjs`
    And the suite's command gets <signal> once "{outside}/second" exists
    Then no process of the agent is left
    And the author reads:
      """
      <words>
      """

    Examples:
      | signal  | words                                   |
      | SIGINT  | 1/1     4…The run was cancelled…Saved   |
      | SIGKILL |                                         |

  Scenario: Only running through Redis needs its packages
    Given a Redis URL at which nothing listens
    Then in an installation without bullmq, `inline-tool suite suite.yaml --repeats 1` says "1 case passed"
    And in an installation without bullmq, `inline-tool suite suite.yaml --redis {redis}` says "npm install bullmq ioredis"

  Scenario: The example skill passes its suite, which notices when the skill is broken
    Given a copy of the example skill's suite
    When a suite's author runs `inline-tool suite csv-profiler.suite.yaml --repeats 2`
    Then the author gets status 0 and reads "3 cases passed"
    When the suite's folder is changed by `echo 'open("debug.log", "w")' >> csv-profiler/scripts/table.py`
    And a suite's author runs `inline-tool suite csv-profiler.suite.yaml --repeats 1`
    Then the author gets status 1 and reads "It also added "debug.log""

  Scenario: The manual's examples run
    Then every example in "docs/suite.md" runs
