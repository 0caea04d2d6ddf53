Feature: A turn survives what models and their servers do
  Models call tools that do not exist and write broken JSON. Their servers fail, throttle and stall. None of this
  throws, and the conversation can always go on, in the OpenAI format and in Anthropic's.

  Background:
    Given a host tool "echo" that returns its input

  Rule: A malformed call goes back to the model

    Scenario Outline: Unknown tools, and arguments that are no object, go back to the model
      Given the model's provider speaks the <format> format
      When in a turn the model:
        | says " " and calls "functions.ech o" and "constructor" and "echo" with the text `[1]` and "echo" with the text `"text"` |
        | calls "echo" with { a: 1 }                                                                                              |
      Then the turn stops as "answered"
      And the turn's outcomes are "denied:validation, denied:validation, denied:validation, denied:validation, result"
      And the model is sent result 1 like { error: "…no tool…functions.ech o…", hint: "…echo…" }

      Examples:
        | format    |
        | openai    |
        | anthropic |

    Scenario: Arguments that are not JSON go back to the model, and empty ones are no arguments
      When in a turn the model calls "echo" with the text `{"a": ` and "echo" with the text `{"__proto__": {"a": 1}}` and "echo" with the text ``
      Then the turn's outcomes are "denied:validation, denied:validation, result"
      And the model is sent result 1 like { error: "…not valid JSON…", hint: "…" }

    Scenario: A call in a reply that was cut off is not run
      When in a turn the model calls "echo" with the text ``, cut off
      Then the turn's outcomes are "denied:validation"
      And the model is sent result 1 like { error: "…cut off…" }

  Rule: A server that fails is tried twice more

    Scenario Outline: 429 and 500 are tried again
      Given the model's provider speaks the <format> format
      When in a turn the model fails with 429, then fails with 500, then says "At last."
      Then the turn's text is like "At last."
      And the turn's decision is like { spent: { steps: 1 } }

      Examples:
        | format    |
        | openai    |
        | anthropic |

    Scenario Outline: A server that keeps failing ends the turn, which keeps what was done
      Given the model's provider speaks the <format> format
      When in a turn the model calls "echo", then <replies>
      Then the turn stops as "model-error"
      And the turn's outcomes are "result"
      And the turn's problems are like [{ source: model, message: "<message>" }]

      Examples:
        | format    | replies                                                  | message        |
        | openai    | fails with 500, then fails with 500, then fails with 500 | …Scripted 500… |
        | anthropic | fails with 429, then fails with 429, then fails with 429 | …Scripted 429… |
        | anthropic | fails with 401                                           | …Scripted 401… |
        | openai    | sends rubbish                                            | …Invalid JSON… |

  Rule: A model that does not answer cannot hold the turn

    Scenario: Cancelling cuts off the model too
      Given the turn is cancelled once the model stalls
      When in a turn the model stalls
      Then the turn stops as "cancelled"
      And the request to the model is dropped

    @slow
    Scenario Outline: The deadline cuts off a reply that never comes
      Given the model's provider speaks the <format> format
      And the turn has { budget: { timeoutMs: 1500 } }
      When in a turn the model <reply>
      Then the turn stops as "deadline"
      And the turn's traces are like [{ type: model, status: timed_out }]
      And the request to the model is dropped

      Examples:
        | format    | reply         |
        | anthropic | stalls        |
        | openai    | stalls midway |

    @slow
    Scenario: The deadline cuts off a wait that the server asks for
      Given the turn has { budget: { timeoutMs: 1500 } }
      When in a turn the model fails with 429, asking for a wait of 50000 ms
      Then the turn stops as "deadline"
      And the turn's traces are like [{ type: model, status: timed_out }]
      And the model gets 1 request and 0 requests to reflect

    Scenario: A provider that ignores its abort signal is left behind
      Given the model's provider never answers, and ignores its abort signal
      And the turn has { budget: { timeoutMs: 200 } }
      When in a turn the model says "Unheard."
      Then the turn stops as "deadline"

  Rule: The history stays one that every provider accepts

    Scenario: Ids that repeat, within a reply, a turn or a conversation, are made unique
      When in a turn the model:
        | calls "echo" under the id "a" with { n: 1 } and "echo" under the id "a" with { n: 2 } |
        | calls "echo" under the id "a" with { n: 3 }                                           |
      And in the next turn the model calls "echo" under the id "a" with { n: 4 }
      Then the turn stops as "answered"
      And the model is sent result 2 as { value: { n: 2 } }
      And the model is sent result 4 as { value: { n: 4 } }

    Scenario: An empty answer leaves a history that can go on
      When in a turn the model says ""
      Then the turn stops as "answered"
      And the turn's text is like ""

    @slow
    Scenario: Whatever the model sends, the turn keeps to its budget and leaves a history that can go on
      Then 60 turns with random replies and budgets all end well
