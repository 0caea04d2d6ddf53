Feature: After a failure the model is asked, once and briefly, what to try next

  Background:
    Given the turn has these host tools:
      """
      broken: () => { throw new Error('no such customer'); },
      fine: () => 1
      """

  Scenario: One reflection serves a step's failures, and goes back with the last of them
    Given the turn has { message: Find Ada. }
    And the model reflects with { say: Search by surname. }
    When in a turn the model replies [{ call: broken, with: { id: 1 } }, { call: broken, with: { id: 2 } }, { call: fine }]
    Then the model gets 2 requests and 1 request to reflect
    And the request to reflect is like { tools: [], messages: [{ text: "…Find Ada.…broken…no such customer…broken…" }] }
    And the model is sent result 2 like { error: no such customer, reflection: Search by surname. }

  Scenario: Results and refusals need none
    When in a turn the model replies [{ call: fine }, { call: fine }, { call: unknown }]
    Then the model gets 2 requests and 0 requests to reflect

  Scenario Outline: With no reflections left there is a plain fallback
    Given the turn has { budget: <budget> }
    When in a turn the model replies { call: broken }, { call: broken }, { call: broken }, { call: broken }, { call: broken }
    Then the model gets 6 requests and <asked> requests to reflect
    And the model is sent result 5 like { reflection: "Read the error…" }

    Examples:
      | budget                | asked |
      | {}                    | 4     |
      | { maxReflections: 0 } | 0     |

  Scenario: With no step left to use it, none is asked for
    Given the turn has { budget: { maxSteps: 1 } }
    When in a turn the model replies { call: broken }
    Then the turn stops as "steps"
    And the model gets 1 request and 0 requests to reflect

  Scenario Outline: A reflection that goes wrong is not tried again, and the turn goes on
    Given the model reflects with <reply>
    When in a turn the model replies { call: broken }
    Then the turn stops as "answered"
    And the model gets 2 requests and 1 request to reflect
    And the model is sent result 1 like { reflection: "Read the error…" }
    And the turn's problems are like <problems>

    Examples:
      | reply           | problems                 |
      | { status: 500 } | [{ source: reflection }] |
      | { say: "" }     | []                       |

  Scenario: A reflection that stalls leaves time for the answer
    Given the turn has { budget: { timeoutMs: 6000 } }
    And the model reflects with stall
    When in a turn the model replies { call: broken }
    Then the turn stops as "answered"
    And the model is sent result 1 like { reflection: "Read the error…" }
    And the turn's traces are like [{}, {}, { type: reflection, status: timed_out }, {}]
    And the request to the model is dropped
