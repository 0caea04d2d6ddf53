Feature: The promotion record ties a verdict to the bytes that were tested

  Background:
    Given a passing test in each of "test_a.py"
    And a project with these files:
      """
      data.txt: hello
      node_modules/x/index.js: ''
      """

  Scenario Outline: Any change of content makes it stale
    When I ask the gate for a verdict
    Then the promotion record names the gate's calls
    And the promotion record is fresh
    When the project is changed by `<change>`
    Then the promotion record is <state>

    Examples:
      | change                                                             | state |
      | printf hellp > new; touch -r data.txt new; mv new data.txt         | stale |
      | mv data.txt other.txt                                              | stale |
      | touch new.txt                                                      | stale |
      | chmod +x data.txt                                                  | stale |
      | echo > node_modules/x/index.js                                     | stale |
      | touch data.txt; mkdir empty                                        | fresh |
      | mkdir .git .aiwg __pycache__; touch .git/a .aiwg/b __pycache__/c.x | fresh |

  Scenario: A failure is recorded too, and cannot be edited into a pass
    Given a failing test in each of "test_b.py"
    When I ask the gate for a verdict with { recordDir: "{outside}/records" }
    Then "{outside}/records" holds the promotion record
    And the promotion record is fresh
    And the promotion record is stale once it has { status: pass }
    And the promotion record is refused once it has { version: 2 }
    And the promotion record is refused once it has { treeSha256: null }

  Scenario: A record that is saved in the project does not make itself stale, and hides nothing else
    When I ask the gate for a verdict with { recordDir: records }
    Then "records" holds the promotion record
    And the promotion record is fresh
    When the project is changed by `touch records/conftest.py`
    Then the promotion record is stale

  Scenario: A record that cannot be saved is still returned
    When I ask the gate for a verdict with { recordDir: data.txt }
    Then the gate says "pass"
    And a warning of the gate mentions "could not be saved"

  Scenario: A draft's record is for the directory after its commit
    Given a draft for the gate that writes { data.txt: goodbye }
    When I ask the gate for a verdict
    Then the promotion record is stale
    When the project is changed by `printf goodbye > data.txt`
    Then the promotion record is fresh

  Scenario: Files that change under the run get no record
    When I ask the gate for a verdict while "data.txt" keeps changing
    Then the gate says "unable_to_evaluate"
    And a warning of the gate mentions "data.txt"

  Scenario: A record of the first format still verifies
    Then the sample promotion record "promotion-v1.json" is fresh for the sample project
