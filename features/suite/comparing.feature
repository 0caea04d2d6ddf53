Feature: Pins, records and comparisons
  Did a change make the skill worse? Each run is stored as a record with four pins: digests of the skill, the model,
  the system prompt and the suite. Two records answer the question only where nothing but the skill has changed, and
  the difference is more than chance.

  Background:
    Given a skill to measure whose tool "count" is `return 2`
    And the file "text-tools/helper.py" with "LIMIT = 1"
    And the file "fixture/notes.txt" with "one"
    And a suite with the one case { tool: count, fixture: fixture, expect: [{ type: exit_code, equals: 0 }] }

  Rule: A pin moves when what it stands for changes, and only then

    Scenario Outline: Pins come from content
      When I load the suite file "suite.yaml"
      And someone runs `<change>`
      Then loaded again, the suite has <pin> pin

      Examples:
        | change                                                                     | pin         |
        | sed -i 's/return 2/return 3/' text-tools/skill.yaml                        | a new skill |
        | echo 'LIMIT = 2' > text-tools/helper.py                                    | a new skill |
        | sed -i 's/equals: 0/equals: 1/' suite.yaml                                 | a new suite |
        | printf two > fixture/notes.txt                                             | a new suite |
        | chmod +x fixture/notes.txt                                                 | a new suite |
        | mkdir fixture/empty                                                        | a new suite |
        | touch fixture/notes.txt text-tools/helper.py; chmod 600 fixture/notes.txt  | no new      |
        | printf '# More\\nrepeats: 50\\n' >> suite.yaml                             | no new      |
        | mv fixture f2; sed -i 's/: fixture/: f2/' suite.yaml                       | no new      |
        | mkdir m; mv text-tools m; sed -i 's,/text-tools,/m/text-tools,' suite.yaml | no new      |
        | mkdir text-tools/__pycache__; touch text-tools/__pycache__/helper.pyc      | no new      |
        | mkdir -p text-tools/.assay/runs; touch text-tools/.assay/runs/a.json       | no new      |

    Scenario: The agent has two pins
      When I load the suite file "suite.yaml"
      Then loaded again, the suite has a new model pin for an agent with { model: large }
      And loaded again, the suite has a new model pin for an agent with { command: [agent, --fast, '{prompt}'] }
      And loaded again, the suite has a new systemPrompt pin for an agent with { systemPrompt: Be thorough. }

    Scenario: A file that is edited after the suite was loaded is pinned as it will run
      When I load the suite file "suite.yaml"
      And the file "text-tools/helper.py" with "LIMIT = 2"
      Then as it was loaded, the suite has a new skill pin

  Rule: A regression needs 95% intervals that do not overlap

    Scenario Outline: Only intervals that do not overlap make a regression
      Given a mock adapter whose attempts go "<before>"
      When I measure the skill
      Given a mock adapter whose attempts go "<after>"
      When I measure the skill
      Then comparing the last two runs gives "<verdict>" and says "<words>"

      Examples:
        | before         | after             | verdict     | words                              |
        | 10 pass        | 3 pass, 7 fail    | regression  | got worse at "only"…do not overlap |
        | 10 pass        | 5 pass, 5 fail    | unknown     | cannot tell…the intervals overlap  |
        | 5 pass         | 5 fail            | regression  | got worse                          |
        | 3 pass         | 3 fail            | unknown     | Use more repeats                   |
        | 5 fail         | 5 pass            | improvement | got better                         |
        | 5 pass         | 5 pass            | steady      | No pass rate fell                  |
        | 4 pass, 1 fail | 5 pass            | steady      | The rate rose, but                 |
        | 5 pass         | 2 pass, 3 unknown | unknown     | More of the attempts could not be  |
        | 5 pass         | 5 unknown         | unknown     | no attempt that could be judged    |
        | 20 pass        | 1 fail            | unknown     | not a measurement                  |

    @slow
    Scenario: That holds for any counts
      Then for any counts, the interval solves the score test, and only a gap is a regression

  Rule: Only what was measured alike is compared

    Scenario Outline: Drift in a pin other than the skill's leaves the answer unknown
      Given a mock adapter whose attempts go "10 pass"
      When I measure the skill
      And someone runs `<change>`
      Given a mock adapter whose attempts go "10 fail", on a host with <host>
      When I measure the skill
      Then comparing the last two runs gives "<verdict>" and says "<words>"
      And the comparison's drift is <drift>

      Examples:
        | change                      | host                  | verdict    | words                           | drift          |
        | echo > text-tools/helper.py | {}                    | regression | got worse                       | []             |
        | true                        | { model: other }      | unknown    | The model pin differs           | [model]        |
        | true                        | { systemPrompt: New } | unknown    | The systemPrompt pin differs    | [systemPrompt] |
        | echo > fixture/notes.txt    | { model: other }      | unknown    | The model and suite pins differ | [model, suite] |

    @slow
    Scenario Outline: Where the suite has changed, the cases that stayed the same are compared
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        cases: [{ id: a, prompt: Go, expect: &e [{ type: exit_code, equals: 0 }] }, { id: b, prompt: Go, expect: *e }]
        """
      And a mock adapter whose attempts go "10 pass"
      When I measure the skill
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        cases: [{ id: a, prompt: Go, expect: &e [{ type: exit_code, equals: 0 }] }, <others>]
        """
      And a mock adapter whose attempts go "<attempts>"
      When I measure the skill
      Then comparing the last two runs gives "<verdict>" and says "<words>"

      Examples:
        | others                                                               | attempts | verdict    | words                                 |
        | { id: b, prompt: Go, expect: *e }, { id: c, prompt: Go, expect: *e } | 5 pass   | steady     | No pass rate fell…not compared: "c"   |
        | { id: b, prompt: Go, expect: *e }, { id: c, prompt: Go, expect: *e } | 10 fail  | regression | got worse at "a"…"b"                  |
        | { id: b, prompt: Go, fixture: fixture, expect: *e }                  | 10 fail  | regression | got worse at "a".…fixture was edited  |
        | { id: c, prompt: Go, expect: *e }                                    | 5 pass   | unknown    | got worse at "b"…Only one of the runs |

    Scenario: Without a pin for each case, nothing shows which cases of a changed suite are the same
      Given the sample run record of version 1 is stored as "old", with { pins: { skill: a, model: b, systemPrompt: c, suite: d } }
      And the sample run record of version 1 is stored as "new", with { pins: { skill: a, model: b, systemPrompt: c, suite: e } }
      When I load the run "old" from the store
      And I load the run "new" from the store
      Then comparing the last two runs gives "unknown" and says "The suite pin differs"

  Rule: The run store keeps one whole JSON file for each run

    Scenario: Runs are stored as readable JSON
      Given a skill to measure whose tool "count" is `print("hi"); open("a.txt", "w")`
      When I measure the skill into the run store with { repeats: 2 }
      And I load the run "{run}" from the store
      Then the last two runs are the same
      When I measure the skill into the run store with { repeats: 1 }
      Then the run store lists "{previousRun}: pass, {run}: pass"
      And running `ls -A .assay/runs | xargs` prints "{previousRun}.json {run}.json"
      And running `sed -n 2p .assay/runs/{run}.json` prints "  "version": 2,"
      When I load the run "{run}" from the store
      Then the last two runs are the same

    Scenario: A run that cannot be saved is not lost
      Given a mock adapter whose attempts go "5 pass"
      When I try to measure the skill, but the run store's folder has become a file
      Then it throws "internal" and says "was not saved"
      And the attempts end as "pass, pass, pass, pass, pass"

    @slow
    Scenario: An id is never a path
      Given the sample run record of version 1 is stored as "old"
      When a host runs:
        """
        import { RunStore } from 'inline-tool-executor/suite';
        const store = await RunStore.open(`${sandboxDir}/.assay/runs`);
        const run = await store.load('old');
        await store.save({ ...run, id: '../escaped' }).catch(({ code, message }) => console.log(code, message));
        """
      Then the host has { stdout: invalid-option …run.id… }
      And ".assay/escaped.json" does not exist
      When I try to load the run "../runs/old" from the store
      Then it throws "not-found" and says "is not the id of a run"

    @slow
    Scenario: Saving is atomic
      Given the sample run record of version 1 is stored as "old"
      Then a record is whole whenever it is read, while a host saves it again and again and is killed
      And the run store lists "busy: fail, old: fail"

  Rule: A record of any earlier version opens, and a damaged or newer one is refused

    Scenario Outline: A record of version 1 opens
      Given the sample run record of version 1 is stored as "old"
      And ".assay/runs/old.json" is saved <how>
      When I load the run "old" from the store
      Then the run's verdict is fail
      And the run's cases.1.counts is { pass: 0, fail: 2, unknown: 0 }
      And the run's cases.1.attempts.0.evidence.changes.0.path is debug.log

      Examples:
        | how       |
        | unchanged |
        | as UTF-16 |

    Scenario: A record of version 2 has a pin for each case
      Given the sample run record of version 2 is stored as "new"
      When I load the run "new" from the store
      Then the run's version is 2
      And the run's cases.0.pin is 'bba42b4385b4bb6f9a8432a38b88b869043185a8723ff95f521f28c787e4bf50'

    Scenario Outline: A record that cannot be trusted is refused by name, and hides no other
      Given the sample run record of version 1 is stored as "good"
      And the sample run record of version 1 is stored as "odd", with <fields>
      When I try to load the run "odd" from the store
      Then it throws "invalid-file" and says "odd.json: …<words>"
      And the run store lists "good: fail, odd: problem"

      Examples:
        | fields                     | words                                   |
        | { version: 3, cases: new } | version 3, newer than version 2…Upgrade |
        | { verdict: maybe }         | not a run record (run.verdict           |

    Scenario: So is a record that was cut short
      Given the sample run record of version 1 is stored as "good"
      And someone runs `head -c 500 .assay/runs/good.json > .assay/runs/odd.json`
      When I try to load the run "odd" from the store
      Then it throws "invalid-file" and says "odd.json: …not whole JSON"
      And the run store lists "good: fail, odd: problem"
