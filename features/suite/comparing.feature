Feature: Pins, records and comparisons

  Background:
    Given a skill to measure whose tool "count" is `return 2`
    And the file "text-tools/helper.py" with "LIMIT = 1"
    And the file "fixture/notes.txt" with "one"
    And a suite with the one case { tool: count, fixture: fixture, expect: [{ type: exit_code, equals: 0 }] }

  Scenario Outline: Pins come from content
    When I note the suite's pins
    And the suite's folder is changed by `<change>`
    Then the pins that moved are "<pins>"

    Examples:
      | change                                                                     | pins  |
      | sed -i 's/return 2/return 3/' text-tools/skill.yaml                        | skill |
      | echo 'LIMIT = 2' > text-tools/helper.py                                    | skill |
      | sed -i 's/equals: 0/equals: 1/' suite.yaml                                 | suite |
      | printf two > fixture/notes.txt                                             | suite |
      | chmod +x fixture/notes.txt                                                 | suite |
      | mkdir fixture/empty                                                        | suite |
      | touch fixture/notes.txt text-tools/helper.py; chmod 600 fixture/notes.txt  |       |
      | printf '# More\\nrepeats: 50\\n' >> suite.yaml                             |       |
      | mv fixture f2; sed -i 's/: fixture/: f2/' suite.yaml                       |       |
      | mkdir m; mv text-tools m; sed -i 's,/text-tools,/m/text-tools,' suite.yaml |       |
      | mkdir text-tools/__pycache__; touch text-tools/__pycache__/helper.pyc      |       |
      | mkdir -p text-tools/.assay/runs; touch text-tools/.assay/runs/a.json       |       |

  Scenario: The agent has two pins
    When I note the suite's pins
    Then the pins that moved are "model", for an agent with { model: large }
    And the pins that moved are "model", for an agent with { command: [agent, --fast, '{prompt}'] }
    And the pins that moved are "systemPrompt", for an agent with { systemPrompt: Be thorough. }

  Scenario: A file that is edited after the suite was loaded is pinned as it will run
    When I note the suite's pins
    And the file "text-tools/helper.py" with "LIMIT = 2"
    Then the suite that was loaded earlier has a new skill pin too

  Scenario Outline: Only intervals that do not overlap make a regression
    When I measure a mock whose attempts go "<before>"
    And I measure a mock whose attempts go "<after>"
    Then comparing the two runs gives "<verdict>" and says "<words>"

    Examples:
      | before         | after              | verdict     | words                                |
      | 10 pass        | 3 pass, 7 fail     | regression  | got worse at "only"…do not overlap   |
      | 10 pass        | 5 pass, 5 fail     | unknown     | cannot tell…the intervals overlap    |
      | 5 pass         | 5 fail             | regression  | got worse                            |
      | 3 pass         | 3 fail             | unknown     | Use more repeats                     |
      | 5 fail         | 5 pass             | improvement | got better                           |
      | 5 pass         | 5 pass             | steady      | No pass rate fell                    |
      | 4 pass, 1 fail | 5 pass             | steady      | The rate rose, but                   |
      | 5 pass         | 2 pass, 3 unknown  | unknown     | More of the attempts could not be    |
      | 5 pass         | 5 unknown          | unknown     | no attempt that could be judged      |
      | 20 pass        | 1 fail             | unknown     | not a measurement                    |

  Scenario: That holds for any counts
    Then for any counts, the interval solves the score test, and only a gap is a regression

  Scenario Outline: Drift in a pin other than the skill's leaves the answer unknown
    When I measure a mock whose attempts go "10 pass"
    And the suite's folder is changed by `<change>`
    And I measure a failing mock that has <host>
    Then comparing the two runs gives "<verdict>" and says "<words>"
    And the comparison has drift: <drift>

    Examples:
      | change                      | host                  | verdict    | words                           | drift          |
      | echo > text-tools/helper.py | {}                    | regression | got worse                       | []             |
      | true                        | { model: other }      | unknown    | The model pin differs           | [model]        |
      | true                        | { systemPrompt: New } | unknown    | The systemPrompt pin differs    | [systemPrompt] |
      | echo > fixture/notes.txt    | { model: other }      | unknown    | The model and suite pins differ | [model, suite] |

  Scenario Outline: Where the suite has changed, the cases that stayed the same are compared
    Given a suite of that skill:
      """
      cases: [{ id: a, prompt: Go, expect: &e [{ type: exit_code, equals: 0 }] }, { id: b, prompt: Go, expect: *e }]
      """
    When I measure a mock with { repeats: 10 }
    And a suite of that skill:
      """
      cases: [{ id: a, prompt: Go, expect: &e [{ type: exit_code, equals: 0 }] }, <others>]
      """
    And I measure <mock>
    Then comparing the two runs gives "<verdict>" and says "<words>"

    Examples:
      | others                                                               | mock                       | verdict    | words                                 |
      | { id: b, prompt: Go, expect: *e }, { id: c, prompt: Go, expect: *e } | a mock with {}             | steady     | No pass rate fell…not compared: "c"   |
      | { id: b, prompt: Go, expect: *e }, { id: c, prompt: Go, expect: *e } | a failing mock that has {} | regression | got worse at "a"…"b"                  |
      | { id: b, prompt: Go, fixture: fixture, expect: *e }                  | a failing mock that has {} | regression | got worse at "a".…fixture was edited  |
      | { id: c, prompt: Go, expect: *e }                                    | a mock with {}             | unknown    | got worse at "b"…Only one of the runs |

  Scenario: Runs are stored as readable JSON
    When I measure a mock into a run store
    And I measure a mock into a run store
    Then the run store holds those runs in order, as indented JSON and nothing else

  Scenario: A run that cannot be saved is not lost
    When I measure a mock into a run store whose folder has become a file
    Then the suite runner refuses with "internal" and "was not saved"
    And the attempts end as "pass, pass, pass, pass, pass"

  Scenario Outline: A record of version 1 opens
    Given the sample run record is stored as "old"<how>
    When I load the run "old" from the store
    Then the run record has verdict: fail
    And the run record has cases.1.counts: { pass: 0, fail: 2, unknown: 0 }
    And the run record has cases.1.attempts.0.evidence.changes.0.path: debug.log

    Examples:
      | how         |
      |             |
      | , as UTF-16 |

  Scenario: A record of version 2 has a pin for each case
    Given the sample run record of version 2 is stored as "new"
    When I load the run "new" from the store
    Then the run record has version: 2
    And the run record has cases.0.pin: 'bba42b4385b4bb6f9a8432a38b88b869043185a8723ff95f521f28c787e4bf50'

  Scenario: Without those pins, nothing shows which cases of a changed suite are the same
    Given the sample run record is stored as "old", with { pins: { skill: a, model: b, systemPrompt: c, suite: d } }
    And the sample run record is stored as "new", with { pins: { skill: a, model: b, systemPrompt: c, suite: e } }
    Then comparing the stored runs "old" and "new" gives "unknown" and says "The suite pin differs"

  Scenario Outline: A record that cannot be trusted is refused by name, and hides no other
    Given the sample run record is stored as "good"
    And the sample run record is stored as "odd", <how>
    When I load the run "odd" from the store
    Then the suite runner refuses with "invalid-file" and "odd.json: …<words>"
    And the run store lists "good: fail, odd: problem"

    Examples:
      | how                             | words                                  |
      | with { version: 3, cases: new } | version 3, newer than version 2…Upgrade |
      | cut short                       | not whole JSON                         |
      | with { verdict: maybe }         | not a run record (run.verdict          |

  Scenario: An id is never a path
    Given the sample run record is stored as "old"
    When I load the run "old" from the store
    And I save that run under the id "../escaped"
    Then the suite runner refuses with "invalid-option" and "run.id"
    And ".assay/escaped.json" does not exist
    When I load the run "../runs/old" from the store
    Then the suite runner refuses with "not-found" and "is not the id of a run"

  Scenario: Saving is atomic
    Given the sample run record is stored as "old"
    Then a record is whole whenever it is read, while a host saves it again and again and is killed
    And the run store lists "busy: fail, old: fail"
