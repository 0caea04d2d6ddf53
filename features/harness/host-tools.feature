Feature: The AI SDK's own tools can be mixed in, and run in the host
  Some tools need the host's database or keys, so they cannot run in the sandbox. A turn takes them as the AI SDK
  defines them, and gives each call an outcome like any other.

  Rule: A host tool is called as the AI SDK would call it, and nothing that it does can fail the turn

    Scenario: A host tool gets its input as its schema gives it back, and the history keeps what the model wrote
      Given a host tool "year" that returns the year of its date, its call's id and the number of messages
      And the host tool "year" has { description: The year of a date }
      And the input schema of "year" turns its date into a Date
      When in a turn the model calls "year" with { date: "1843-07-10" } and "year" with { date: soon }
      Then the turn's outcomes are "result, denied:validation"
      And the model is sent result 1 as { value: [1843, call_1, 1] }
      And the model is sent result 2 like { error: "…date…", hint: "…" }
      And the model's last request is like { tools: [{ description: The year of a date }], messages: [{}, { calls: [{ args: '{"date":"1843-07-10"}' }, {}] }, {}, {}] }

    Scenario Outline: Whatever a host tool does is an outcome
      Given a host tool "odd" that <behaviour>
      When in a turn the model calls "odd"
      Then the turn's outcomes are "<outcome>"
      And the model is sent result 1 like <content>

      Examples:
        | behaviour                                  | outcome                | content                 |
        | returns nothing                            | result                 | { value: null }         |
        | yields "working" and "ready"               | result                 | { value: ready }        |
        | throws "database is down"                  | failure:exception      | { error: "…is down" }   |
        | rejects with an object that has no message | failure:exception      | { error: "…" }          |
        | returns a BigInt                           | failure:invalid-output | { error: "…not JSON…" } |

  Rule: The SDK's other fields are honoured

    Scenario Outline: toModelOutput says what the model is sent
      Given a host tool "odd" that returns 7
      And toModelOutput of "odd" returns <output>
      When in a turn the model calls "odd"
      Then the turn's outcomes are "<outcome>"
      And the model is sent result 1 like <content>

      Examples:
        | output                           | outcome           | content          |
        | { type: text, value: seven }     | result            | { value: seven } |
        | { type: error-text, value: no }  | failure:exception | { error: no }    |
        | { type: error-json, value: [7] } | failure:exception | { error: '[7]' } |

    Scenario: A host tool's picture reaches the model as a picture
      Given the model's provider speaks the anthropic format
      And a host tool "shot" that returns 20000 characters
      And toModelOutput of "shot" gives that output as a picture, under the text "The screen"
      When in a turn the model calls "shot"
      Then the model is sent result 1 as { value: The screen }
      And the model's last request is like { messages: [{}, {}, { blocks: [{ type: text }, { type: image }] }] }

    Scenario Outline: A call that needs approval is refused
      Given a host tool "odd" that returns 7
      And <approval>
      When in a turn the model calls "odd"
      Then the turn's outcomes are "<outcome>"
      And the model is sent result 1 like <content>

      Examples:
        | approval                                        | outcome         | content                 |
        | the host tool "odd" has { needsApproval: true } | denied:pre_hook | { error: "…approval…" } |
        | needsApproval of "odd" resolves to false        | result          | { value: 7 }            |

    Scenario Outline: A tool that the provider runs is passed on, unless the turn has no network
      Given the model's provider speaks the anthropic format
      And the host tool "web_search" has { type: provider, id: anthropic.web_search_20250305, args: {} }
      And the turn has { network: <network> }
      When in a turn the model says "Hello."
      Then the model is first offered "<offered>"

      Examples:
        | network | offered    |
        | true    | web_search |
        | false   |            |
