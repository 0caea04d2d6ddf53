Feature: The AI SDK's own tools can be mixed in, and run in the host

  Scenario: A host tool gets its input as its schema gives it back, and the history keeps what the model wrote
    Given the turn has these host tools:
      """
      year: {
        description: 'The year of a date',
        inputSchema: z.object({ date: z.iso.date().transform((text) => new Date(text)) }),
        execute: ({ date }, { toolCallId, messages }) => [date.getUTCFullYear(), toolCallId, messages.length],
      }
      """
    When in a turn the model replies [{ call: year, with: { date: "1843-07-10" } }, { call: year, with: { date: soon } }]
    Then the turn's outcomes are "result, denied:validation"
    And the model is sent result 1 as { value: [1843, call_1, 1] }
    And the model is sent result 2 like { error: "…date…", hint: "…" }
    And the model's last request is like { tools: [{ description: The year of a date }], messages: [{}, { calls: [{ args: '{"date":"1843-07-10"}' }, {}] }, {}, {}] }

  Scenario Outline: Whatever a host tool does is an outcome
    Given the turn has these host tools:
      """
      odd: <tool>
      """
    When in a turn the model replies { call: odd }
    Then the turn's outcomes are "<outcome>"
    And the model is sent result 1 like <content>

    Examples:
      | tool                                                                         | outcome                | content                   |
      | () => {}                                                                     | result                 | { value: null }           |
      | async function* () { yield 'working'; yield 'ready'; }                       | result                 | { value: ready }          |
      | () => { throw new Error('database is down'); }                               | failure:exception      | { error: "…is down" }     |
      | () => Promise.reject(Object.create(null))                                    | failure:exception      | { error: "…" }            |
      | () => 1n                                                                     | failure:invalid-output | { error: "…not JSON…" }   |
      | { execute: () => 7, toModelOutput: () => ({ type: 'text', value: 'seven' }) } | result                 | { value: seven }          |
      | { execute: () => 7, toModelOutput: () => ({ type: 'error-text', value: 'no' }) } | failure:exception   | { error: no }             |
      | { execute: () => 7, toModelOutput: () => ({ type: 'error-json', value: [7] }) } | failure:exception    | { error: '[7]' }          |
      | { execute: () => 7, needsApproval: true }                                    | denied:pre_hook        | { error: "…approval…" }   |
      | { execute: () => 7, needsApproval: async () => false }                       | result                 | { value: 7 }              |

  Scenario: A host tool's picture reaches the model as a picture
    Given the model speaks the anthropic format
    And the turn has these host tools:
      """
      shot: {
        execute: () => 'iVBORw0KGgo='.padStart(20000, 'A'),
        toModelOutput: ({ output }) => ({
          type: 'content',
          value: [{ type: 'text', text: 'The screen' }, { type: 'image-data', data: output, mediaType: 'image/png' }],
        }),
      }
      """
    When in a turn the model replies { call: shot }
    Then the model is sent result 1 as { value: The screen }
    And the model is sent an image with result 1

  Scenario Outline: A tool that the provider runs is passed on, unless the turn has no network
    Given the model speaks the anthropic format
    And the turn has these host tools:
      """
      web_search: { type: 'provider', id: 'anthropic.web_search_20250305', args: {} }
      """
    And the turn has { network: <network> }
    When in a turn the model replies { say: Hello. }
    Then the model is first offered "<offered>"

    Examples:
      | network | offered    |
      | true    | web_search |
      | false   |            |
