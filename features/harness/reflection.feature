Feature: After a failure the model is asked, once and briefly, what to try next
  A model that gets only an error often makes the same call again. So after a step with a failure it gets one extra
  request, without tools, and its advice goes back with the error.

  Background:
    Given a host tool "broken" that throws "no such customer"
    And a host tool "fine" that returns 1

  Rule: A step with failures gets one reflection

    Scenario: One reflection serves a step's failures, and goes back with the last of them
      Given the turn has { message: Find Ada. }
      And asked to reflect, the model says "Search by surname."
      When in a turn the model calls "broken" with { id: 1 } and "broken" with { id: 2 } and "fine"
      Then the model gets 2 requests and 1 request to reflect
      And the model's request to reflect is like { tools: [], messages: [{ text: "…Find Ada.…broken…no such customer…broken…" }] }
      And the model is sent result 2 like { error: no such customer, reflection: Search by surname. }

    Scenario: Results and refusals need none
      When in a turn the model calls "fine" and "fine" and "unknown"
      Then the model gets 2 requests and 0 requests to reflect

  Rule: Reflections are within the budget

    Scenario Outline: With no reflections left there is a plain fallback
      Given the turn has { budget: <budget> }
      When in a turn the model:
        | calls "broken" |
        | calls "broken" |
        | calls "broken" |
        | calls "broken" |
        | calls "broken" |
      Then the model gets 6 requests and <asked> requests to reflect
      And the model is sent result 5 like { reflection: "Read the error…" }

      Examples:
        | budget                | asked |
        | {}                    | 4     |
        | { maxReflections: 0 } | 0     |

    Scenario: With no step left to use it, none is asked for
      Given the turn has { budget: { maxSteps: 1 } }
      When in a turn the model calls "broken"
      Then the turn stops as "steps"
      And the model gets 1 request and 0 requests to reflect

  Rule: A reflection cannot cost the turn its answer

    Scenario Outline: A reflection that goes wrong is not tried again, and the turn goes on
      Given asked to reflect, the model <reply>
      When in a turn the model calls "broken"
      Then the turn stops as "answered"
      And the model gets 2 requests and 1 request to reflect
      And the model is sent result 1 like { reflection: "Read the error…" }
      And the turn's problems are like <problems>

      Examples:
        | reply          | problems                 |
        | fails with 500 | [{ source: reflection }] |
        | says ""        | []                       |

    @slow
    Scenario: A reflection that stalls leaves time for the answer
      Given the turn has { budget: { timeoutMs: 6000 } }
      And asked to reflect, the model stalls
      When in a turn the model calls "broken"
      Then the turn stops as "answered"
      And the model is sent result 1 like { reflection: "Read the error…" }
      And the turn's traces are like [{}, {}, { type: reflection, status: timed_out }, {}]
      And the request to the model is dropped
