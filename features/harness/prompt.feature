Feature: The prompt of a turn

  Scenario Outline: System prompt, memory, the skill's instructions, history, message
    Given the model speaks the <format> format
    And the turn has { system: Be brief., memory: Ada likes tea., message: And now? }
    And the turn has { skill: { name: brewing, description: Makes tea, instructions: Boil the water first., tools: [] } }
    And the turn has { history: [{ role: user, content: Hello }, { role: assistant, content: Hi }] }
    When in a turn the model replies { say: Tea. }
    Then the model's first request is like { system: "Be brief.…Ada likes tea.…brewing…Boil the water first." }
    And the model's first request is like { messages: [{ text: Hello }, { text: Hi }, { role: user, text: And now? }] }
    And the turn's messages are like [{ content: Hello }, { content: Hi }, { content: And now? }, { role: assistant, content: [{ text: Tea. }] }]
    And the turn's decision is like { provider: <provider>, model: <model> }

    Examples:
      | format    | provider           | model             |
      | openai    | scripted.chat      | scripted-1        |
      | anthropic | anthropic.messages | claude-sonnet-4-5 |

  Scenario: Without memory or a skill, nothing is added
    Given the turn has { system: Be brief., memory: "" }
    When in a turn the model replies { say: Yes. }
    Then the model's first request is like { system: Be brief., messages: [{ role: user, text: Go. }] }

  Scenario: Without a system prompt there is a short one
    When in a turn the model replies { say: Yes. }
    Then the model's first request is like { system: "You are…" }

  Scenario Outline: The hash is of this turn's prompt
    When in a turn the model replies { say: One. }
    And in a turn the model replies { say: Two. }
    Then the last two turns have the same prompt hash
    Given the turn has <change>
    When in a turn the model replies { say: Three. }
    Then the last two turns have different prompt hashes

    Examples:
      | change                                                                       |
      | { message: Stop. }                                                           |
      | { system: Be brief. }                                                        |
      | { memory: Ada likes tea. }                                                   |
      | { skill: { name: brewing, instructions: Boil. } }                            |
      | { history: [{ role: user, content: Hi }, { role: assistant, content: Hi }] } |

  Scenario: A picture in the history counts towards the hash
    Given the turn is given history as `[{ role: 'user', content: [{ type: 'text', text: 'See' }, { type: 'image', mediaType: 'image/png', image: Uint8Array.of(1).buffer }] }, { role: 'assistant', content: 'Seen' }]`
    When in a turn the model replies { say: One. }
    Given the turn is given history as `[{ role: 'user', content: [{ type: 'text', text: 'See' }, { type: 'image', mediaType: 'image/png', image: Uint8Array.of(2).buffer }] }, { role: 'assistant', content: 'Seen' }]`
    When in a turn the model replies { say: Two. }
    Then the last two turns have different prompt hashes

  Scenario: A call that an earlier crash left without its result is given one
    Given the turn has this history:
      """
      - { role: user, content: Look twice. }
      - role: assistant
        content:
          - { type: tool-call, toolCallId: a, toolName: look, input: {} }
          - { type: tool-call, toolCallId: b, toolName: look, input: {} }
      - { role: tool, content: [{ type: tool-result, toolCallId: a, toolName: look, output: { type: text, value: seen } }] }
      - { role: assistant, content: Wait. }
      """
    When in a turn the model replies { say: Again. }
    Then the turn stops as "answered"
    And the model's first request is like { messages: [{}, {}, { resultFor: b, text: "…interrupted…" }, { text: seen }, {}, {}] }

  Scenario Outline: The host's own mistake is refused before anything starts
    Given the turn is given <option> as `<value>`
    When I try to start the turn
    Then the turn is refused with "<message>"

    Examples:
      | option    | value                                       | message                           |
      | message   | '  '                                        | …options.message: must not be…    |
      | model     | undefined                                   | …options.model: …AI SDK…          |
      | context   | {}                                          | …options.context: …SkillContext…  |
      | executor  | {}                                          | …options.executor…                |
      | budget    | { timeoutMs: NaN, maxStep: 3 }              | …budget.timeoutMs…maxStep…        |
      | hooks     | { onJudge() {} }                            | …options.hooks…onJudge…           |
      | artifacts | { dir: 'artifacts' }                        | …ArtifactStore.open…              |
      | tools     | [{ code: 'pass', idempotent: 'no' }]        | …tools[0].idempotent…              |
      | hostTools | { ask: { inputSchema: z.object({}) } }      | …hostTools.ask: …execute…         |
      | hostTools | { ask: { inputSchema: {}, execute() {} } }  | …hostTools.ask: …jsonSchema()…    |
      | history   | [{ role: 'user', parts: [] }]               | …history[0]…convertToModelMessages… |
