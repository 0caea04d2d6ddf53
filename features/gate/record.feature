Feature: Promotion records
  A pass or a failure comes with a record that ties it to the calls that ran the tests and to the bytes that they ran
  on. Before a host promotes a folder, verifyRecord() says whether the record is still fresh for it, or stale.

  Background:
    Given a passing test in "test_a.py"
    And a project with these files:
      """
      data.txt: hello
      node_modules/x/index.js: ''
      """

  Rule: A record is fresh only while the folder holds what was tested

    Scenario Outline: Any change of content makes it stale
      When I ask the gate for a verdict
      Then the verdict's record.callIds is {trackedIds}
      And the verdict's record.callIds.length is 1
      And the promotion record is fresh
      When someone runs `<change>`
      Then the promotion record is <state>

      Examples:
        | change                                                     | state |
        | printf hellp > new; touch -r data.txt new; mv new data.txt | stale |

      @slow
      Examples:
        | change                                                             | state |
        | mv data.txt other.txt                                              | stale |
        | touch new.txt                                                      | stale |
        | chmod +x data.txt                                                  | stale |
        | echo > node_modules/x/index.js                                     | stale |
        | touch data.txt; mkdir empty                                        | fresh |
        | mkdir .git .aiwg __pycache__; touch .git/a .aiwg/b __pycache__/c.x | fresh |

    @slow
    Scenario: A draft's record is for the directory after its commit
      Given a draft for the gate that writes { data.txt: goodbye }
      When I ask the gate for a verdict
      Then the promotion record is stale
      When someone runs `printf goodbye > data.txt`
      Then the promotion record is fresh

    @slow
    Scenario: Files that change under the run get no record
      When something keeps changing "data.txt"
      And I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "data.txt"

  Rule: A record can be saved, and verified later

    Scenario: A failure is recorded too, and cannot be edited into a pass
      Given a failing test in "test_b.py"
      When I ask the gate for a verdict with { recordDir: "{outside}/records" }
      Then "{outside}/records" holds only the promotion record
      And the promotion record is fresh
      And the promotion record is stale once it has { status: pass }
      And the promotion record is refused once it has { version: 2 }
      And the promotion record is refused once it has { treeSha256: null }

    @slow
    Scenario: A record that is saved in the project does not make itself stale, and hides nothing else
      When I ask the gate for a verdict with { recordDir: records }
      Then "records" holds only the promotion record
      And the promotion record is fresh
      When someone runs `touch records/conftest.py`
      Then the promotion record is stale

    @slow
    Scenario: A record that cannot be saved is still returned
      When I ask the gate for a verdict with { recordDir: data.txt }
      Then the gate says "pass"
      And the verdict has a warning that mentions "could not be saved"

    Scenario: A record of the first format still verifies
      Given someone runs `rm -r ./*`
      And a copy of the gate's sample "project" at "."
      And a copy of the gate's sample "promotion-v1.json" at "{outside}/record.json"
      Then the promotion record in "{outside}/record.json" is fresh
