Feature: A turn survives what models and their servers do

  Background:
    Given the turn has these host tools:
      """
      echo: (input) => input
      """

  Scenario Outline: Unknown tools, and arguments that are no object, go back to the model
    Given the model speaks the <format> format
    When in a turn the model replies:
      """
      - [{ say: " " }, { call: "functions.ech o" }, { call: constructor }, { call: echo, raw: "[1]" }, { call: echo, raw: '"text"' }]
      - { call: echo, with: { a: 1 } }
      """
    Then the turn stops as "answered"
    And the turn's outcomes are "denied:validation, denied:validation, denied:validation, denied:validation, result"
    And the model is sent result 1 like { error: "…no tool…functions.ech o…", hint: "…echo…" }

    Examples:
      | format    |
      | openai    |
      | anthropic |

  Scenario: Arguments that are not JSON go back to the model, and empty ones are no arguments
    When in a turn the model replies [{ call: echo, raw: '{"a": ' }, { call: echo, raw: '{"__proto__": {"a": 1}}' }, { call: echo, raw: "" }]
    Then the turn's outcomes are "denied:validation, denied:validation, result"
    And the model is sent result 1 like { error: "…not valid JSON…", hint: "…" }

  Scenario: A call in a reply that was cut off is not run
    When in a turn the model replies { call: echo, raw: "", cutOff: true }
    Then the turn's outcomes are "denied:validation"
    And the model is sent result 1 like { error: "…cut off…" }

  Scenario: Ids that repeat, within a reply, a turn or a conversation, are made unique
    When in a turn the model replies [{ call: echo, id: a, with: { n: 1 } }, { call: echo, id: a, with: { n: 2 } }], { call: echo, id: a, with: { n: 3 } }
    And in the next turn the model replies { call: echo, id: a, with: { n: 4 } }
    Then the turn stops as "answered"
    And the model is sent result 2 as { value: { n: 2 } }
    And the model is sent result 4 as { value: { n: 4 } }

  Scenario: An empty answer leaves a history that can go on
    When in a turn the model replies { say: "" }
    Then the turn stops as "answered"
    And the turn's text is like ""

  Scenario Outline: 429 and 500 are tried again
    Given the model speaks the <format> format
    When in a turn the model replies { status: 429 }, { status: 500 }, { say: At last. }
    Then the turn's text is like "At last."
    And the turn's decision is like { spent: { steps: 1 } }

    Examples:
      | format    |
      | openai    |
      | anthropic |

  Scenario Outline: A server that keeps failing ends the turn, which keeps what was done
    Given the model speaks the <format> format
    When in a turn the model replies { call: echo }, <replies>
    Then the turn stops as "model-error"
    And the turn's outcomes are "result"
    And the turn's problems are like [{ source: model, message: "<message>" }]

    Examples:
      | format    | replies                                           | message        |
      | openai    | { status: 500 }, { status: 500 }, { status: 500 } | …Scripted 500… |
      | anthropic | { status: 429 }, { status: 429 }, { status: 429 } | …Scripted 429… |
      | anthropic | { status: 401 }                                   | …Scripted 401… |
      | openai    | rubbish                                           | …Invalid JSON… |

  Scenario Outline: The deadline cuts off a reply that never comes
    Given the model speaks the <format> format
    And the turn has { budget: { timeoutMs: 1500 } }
    When in a turn the model replies <reply>
    Then the turn stops as "deadline"
    And the turn's traces are like [{ type: model, status: timed_out }]
    And the request to the model is dropped

    Examples:
      | format    | reply                        |
      | anthropic | stall                        |
      | openai    | stall-midway                 |
      | openai    | { status: 429, wait: 50000 } |

  Scenario: Cancelling cuts off the model too
    Given the turn is cancelled once the model stalls
    When in a turn the model replies stall
    Then the turn stops as "cancelled"
    And the request to the model is dropped

  Scenario: A provider that ignores its abort signal is left behind
    Given the turn is given model as `{ specificationVersion: 'v3', provider: 'deaf', modelId: 'deaf', doGenerate: () => new Promise(() => {}) }`
    And the turn has { budget: { timeoutMs: 200 } }
    When in a turn the model replies { say: Unheard. }
    Then the turn stops as "deadline"

  Scenario: Whatever the model sends, the turn keeps to its budget and leaves a history that can go on
    Then 60 turns with random replies and budgets all end well
