Feature: Every call has one outcome, which the model sees as JSON

  Scenario: A result
    Given the turn has these tools:
      """
      add: return input_data["a"] + input_data["b"]
      save: |
        print("saving")
        open("sum.txt", "w").write("5")
      """
    When in a turn the model replies [{ call: add, with: { a: 2, b: 3 } }, { call: save }]
    Then the turn's outcomes are like [{ kind: result, toolName: add, input: { a: 2, b: 3 } }, { kind: result, changes: [{ path: sum.txt }] }]
    And the model is sent result 1 as { value: 5 }
    And the model is sent result 2 as { stdout: "saving\n", changes: ["added sum.txt"] }
    And "sum.txt" holds "5"

  Scenario: A failure says why, and that its files were not kept
    Given the turn has these tools:
      """
      broken: |
        open("half.txt", "w").write("half")
        raise ValueError("no such customer")
      """
    When in a turn the model replies { call: broken }
    Then the turn's outcomes are "failure:exception"
    And the model is sent result 1 like { error: "…no such customer…", code: exception, traceback: "…line 2…", note: "…not kept…", changes: <absent> }
    And "half.txt" does not exist

  Scenario: Input that the schema refuses comes back with a hint
    Given the turn has these tools:
      """
      add:
        code: return 1
        inputSchema: { type: object, properties: { a: { type: number } }, required: [a] }
      """
    When in a turn the model replies { call: add, with: { a: two } }, { call: add, with: { a: 2 } }
    Then the turn's outcomes are "denied:validation, result"
    And the model's first request is like { tools: [{ name: add, schema: { required: [a] } }] }
    And the model is sent result 1 like { error: "…input.a…", denied: validation, hint: "…" }
    And the turn's decision is like { repairs: 1 }

  Scenario: What the kernel refuses is a failure of the tool
    Given a read-only skill context
    And the turn has these tools:
      """
      save: open("a.txt", "w")
      """
    When in a turn the model replies { call: save }
    Then the turn's outcomes are "failure:denied"
    And the model is sent result 1 like { error: "…read-only…", hint: "Write scratch files under $TMPDIR." }

  Scenario Outline: What an output schema makes of a value reaches the model as JSON, or as a failure
    Given the turn is given tools as `[{ name: 'save', code: 'open("a.txt", "w"); return 2', outputSchema: z.number().transform(<transform>) }]`
    When in a turn the model replies { call: save }
    Then the turn's outcomes are like [{ kind: <kind>, changes: [{ path: a.txt }] }]
    And the model is sent result 1 like <content>

    Examples:
      | transform               | kind    | content                                           |
      | (n) => Uint8Array.of(n) | result  | { value: { 0: 2 }, changes: [added a.txt] }       |
      | (n) => BigInt(n)        | failure | { code: invalid-output, changes: [added a.txt] }  |

  Scenario: A script takes arguments
    Given a read-only skill context with { readPaths: ["{skill}"] }
    And the file "{skill}/greet.py" with "import sys; print('Hello', sys.argv[1])"
    And the turn has these tools:
      """
      greet: { root: "{skill}", script: greet.py }
      """
    When in a turn the model replies { call: greet, with: { args: [Ada] } }, { call: greet, with: { args: Ada } }
    Then the turn's outcomes are "result, denied:validation"
    And the model is sent result 1 as { stdout: "Hello Ada\n" }

  Scenario: Names that a provider would refuse, and names that clash, are changed
    Given the turn has these tools:
      """
      word count: return "sandbox"
      lookup: return "sandbox"
      """
    And the turn has these host tools:
      """
      lookup: () => 'host'
      """
    When in a turn the model replies [{ call: lookup }, { call: lookup_2 }, { call: word_count }]
    Then the model is first offered "lookup, word_count, lookup_2"
    And the turn's outcomes are like [{ content: { value: host } }, { content: { value: sandbox } }, { kind: result }]

  Scenario: An invalid tool is reported and left out, and the others work
    Given the turn has these tools:
      """
      empty: ""
      fine: return 1
      """
    When in a turn the model replies [{ call: empty }, { call: fine }]
    Then the model is first offered "fine"
    And the turn's outcomes are "denied:blocked, result"
    And the turn's problems are like [{ source: tools, message: "…empty…non-empty code…" }]

  Scenario: An executor that has been closed is a failure, not an exception
    Given the turn has these tools:
      """
      fine: return 1
      """
    And the turn's executor is closed
    When in a turn the model replies { call: fine }
    Then the turn's outcomes are "failure:closed"

  Scenario Outline: A number that may have lost digits reaches no tool
    Given the model speaks the <format> format
    And the turn has these host tools:
      """
      echo: ({ n }) => n
      """
    When in a turn the model replies:
      """
      - { call: echo, raw: '{"n": [1234567890123456789]}' }
      - { call: echo, raw: '{"n": -123456789012345678901234567890}' }
      - { call: echo, raw: '{"n": [9007199254740991, 6.02e23, 0.30000000000000004, "1234567890123456789"]}' }
      """
    Then the turn's outcomes are "denied:validation, denied:validation, result"
    And the model is sent result 1 like { error: "…2^53…string…" }

    Examples:
      | format    |
      | openai    |
      | anthropic |
