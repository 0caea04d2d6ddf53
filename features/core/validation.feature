Feature: Validation and bad input
  Whatever a tool is, execute resolves. Only the host's own mistake throws.

  Background:
    Given a writable skill context

  Scenario: Every problem at once, each naming its field
    Given the tool is { name: "", source: builtin, language: ruby, entry: "a b", capabilities: { write: true }, limits: { timeoutMs: -1 }, inputSchema: { type: text } }
    When I validate the inline tool
    Then the problems name "name, source, language, entry, capabilities, limits.timeoutMs, code, inputSchema"

  Scenario Outline: What is no tool
    Given the file "{outside}/main.py" with "pass"
    And the link "{skill}/out.py" to "{outside}/main.py"
    And the tool is <tool>
    And the call has { readPaths: ["{skill}"] }
    When I execute the inline tool
    Then the call fails with "invalid-tool" and says "<words>"

    Examples:
      | tool                                            | words             |
      | null                                            | received null     |
      | []                                              | received an array |
      | { code: 42 }                                    | code:             |
      | { code: pass, script: a.py, root: "{skill}" }   | not both          |
      | { script: a.py }                                | root:             |
      | { script: ../outside/main.py, root: "{skill}" } | inside root       |
      | { script: out.py, root: "{skill}" }             | inside root       |
      | { script: missing.py, root: "{skill}" }         | missing.py        |

  Scenario: validateTool never throws
    Then validateTool gives a list of texts for any value

  Scenario: Input is checked against a JSON Schema, by path, before anything starts
    Given a python tool `print("ran")`
    And the tool has { inputSchema: { properties: { rows: { items: { type: number } } }, if: { required: [rows] }, then: { required: [unit] } } }
    And the call has { input: { rows: [1, two] } }
    When I execute the inline tool
    Then the call fails with "invalid-input" and says "input.rows[1]: must be number"
    And the result's error.message contains "input.unit: is required"
    And the result's stdout is ""

  Scenario: A zod schema fills in defaults, and a value that fails its schema keeps nothing
    Given a python tool `open("a", "w"); return {"count": input_data["count"]}`
    And the tool takes and gives a zod object whose count defaults to 3 and must be below 5
    And the call has { input: {} }
    When I execute the inline tool
    Then the call returns { count: 3 }
    When I run the python tool `open("b", "w"); return {"count": 9}`, with the same schemas
    Then the call fails with "invalid-output" and says "value.count"
    And "b" does not exist

  Scenario: A slow pattern cannot hang the host
    Given a python tool `pass`
    And the tool has { inputSchema: { type: string, pattern: "^(a+)+$" } }
    And the call has { input: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! }
    When I execute the inline tool
    Then the call fails with "invalid-input" and says "simplify its pattern"

  Scenario: A remote $ref is never fetched
    Given the host listens on TCP, UDP and Unix sockets
    And a python tool `pass`
    And the tool has { inputSchema: { $ref: "http://127.0.0.1:{tcp}/schema.json" } }
    When I execute the inline tool
    Then the call fails with "invalid-tool" and says "never fetched"
    And the host was not reached

  Scenario: Code past 4 MiB
    Given a python tool of 4194305 bytes that ends in `pass`
    When I execute the inline tool
    Then the call fails with "limit" and says "4 MiB"
    And the result's error.limit is codeBytes

  Scenario Outline: Input that JSON cannot carry, or past a stated limit
    Given a python tool `pass`
    And an input that is <input>
    When I execute the inline tool
    Then the call fails with "<error>" and says "<words>"

    Examples:
      | input            | error         | words               |
      | cyclic           | invalid-input | input.self: is cyclic |
      | not a number     | invalid-input | input[0]: NaN       |
      | over 64 MiB      | limit         | 64 MiB (inputBytes) |
      | 201 levels deep  | limit         | 200 levels          |

  Scenario Outline: The host's own mistakes throw, and name the option
    Given the file "{outside}/file" with "kept"
    When I <action> with <options>
    Then it throws "invalid-option" and says "<words>"
    And "{outside}/file" holds "kept"

    Examples:
      | action           | options                            | words              |
      | make an executor | { limits: { timeoutMs: 0 } }       | limits.timeoutMs   |
      | make an executor | { isolation: docker }              | isolation          |
      | open a context   | { sandboxDir: "{outside}/file" }   | not a directory    |
      | open a context   | { writeable: true }                | writeable          |
      | open a context   | { writePaths: [../x] }             | leaves the sandbox |
      | open a context   | { stateDir: "{sandbox}/state" }    | inside the sandbox |
      | execute a tool   | { args: [1] }                      | args[0]            |
