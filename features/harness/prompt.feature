Feature: The prompt of a turn
  The host gives a message, and perhaps a system prompt, memory, a skill and the conversation so far. The harness
  joins them in the same way for every provider, and names the whole by a hash.

  Rule: The parts of a prompt come in a fixed order

    Scenario Outline: System prompt, memory, the skill's instructions, history, message
      Given the model's provider speaks the <format> format
      And the turn has { system: Be brief., memory: Ada likes tea., message: And now? }
      And the turn has { skill: { name: brewing, description: Makes tea, instructions: Boil the water first., tools: [] } }
      And the turn has { history: [{ role: user, content: Hello }, { role: assistant, content: Hi }] }
      When in a turn the model says "Tea."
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
      When in a turn the model says "Yes."
      Then the model's first request is like { system: Be brief., messages: [{ role: user, text: Go. }] }

    Scenario: Without a system prompt there is a short one
      When in a turn the model says "Yes."
      Then the model's first request is like { system: "You are…" }

    Scenario: A call that an earlier crash left without its result is given one
      Given the turn has:
        """
        history:
          - { role: user, content: Look twice. }
          - role: assistant
            content:
              - { type: tool-call, toolCallId: a, toolName: look, input: {} }
              - { type: tool-call, toolCallId: b, toolName: look, input: {} }
          - { role: tool, content: [{ type: tool-result, toolCallId: a, toolName: look, output: { type: text, value: seen } }] }
          - { role: assistant, content: Wait. }
        """
      When in a turn the model says "Again."
      Then the turn stops as "answered"
      And the model's first request is like { messages: [{}, {}, { resultFor: b, text: "…interrupted…" }, { text: seen }, {}, {}] }

  Rule: The hash changes when the prompt does, and only then

    Scenario Outline: The hash is of this turn's prompt
      When in a turn the model says "One."
      And in a turn the model says "Two."
      Then the last two turns have the same prompt hash
      Given the turn has <change>
      When in a turn the model says "Three."
      Then the last two turns have different prompt hashes

      Examples:
        | change                                                                       |
        | { message: Stop. }                                                           |
        | { system: Be brief. }                                                        |
        | { memory: Ada likes tea. }                                                   |
        | { skill: { name: brewing, instructions: Boil. } }                            |
        | { history: [{ role: user, content: Hi }, { role: assistant, content: Hi }] } |

    Scenario: A picture in the history counts towards the hash
      Given the turn's history holds a picture of the bytes [1]
      When in a turn the model says "One."
      Given the turn's history holds a picture of the bytes [2]
      When in a turn the model says "Two."
      Then the last two turns have different prompt hashes

  Rule: Only a wrong option throws

    Scenario Outline: The host's own mistake is refused before anything starts
      Given a host tool "ask" that returns 1
      And <mistake>
      When I try to start the turn
      Then it throws "invalid-option" and says "<message>"

      Examples:
        | mistake                                                    | message                           |
        | the turn has { message: '  ' }                             | options.message: must not be      |
        | the turn has { model: <absent> }                           | options.model: …AI SDK            |
        | the turn has { context: {} }                               | options.context: …SkillContext    |
        | the turn has { executor: {} }                              | options.executor                  |
        | the turn has { budget: { timeoutMs: .nan, maxStep: 3 } }   | budget.timeoutMs…maxStep          |
        | the onJudge hook returns nothing                           | options.hooks…onJudge             |
        | the turn has { artifacts: { dir: artifacts } }             | ArtifactStore.open                |
        | the turn has { tools: [{ code: pass, idempotent: 'no' }] } | tools[0].idempotent               |
        | the host tool "ask" has { execute: <absent> }              | hostTools.ask: …execute           |
        | the host tool "ask" has { inputSchema: {} }                | hostTools.ask: …jsonSchema()      |
        | the turn has { history: [{ role: user, parts: [] }] }      | history[0]…convertToModelMessages |
