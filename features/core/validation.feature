Feature: Validation and bad input
  Tools and their input often come from a model, so anything may arrive. Whatever a tool is, execute resolves, with an
  error that says what to mend. Only the host's own mistake throws.

  Background:
    Given a writable skill context

  Rule: A tool is checked before it runs, and each problem names its field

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

    @slow
    Scenario: Code past 4 MiB
      Given the tool is { code: "{699,051 × x = 1\n}pass" }
      When I execute the inline tool
      Then the call fails with "limit" and says "4 MiB"
      And the result's error.limit is codeBytes

    Scenario: validateTool never throws
      Then validateTool gives a list of texts for any value

  Rule: Input and values are checked against the tool's schemas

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
      When the tool has { code: 'open("b", "w"); return {"count": 9}' }
      And I execute the inline tool
      Then the call fails with "invalid-output" and says "value.count"
      And "b" does not exist

    @slow
    Scenario Outline: Input that JSON cannot carry, or past a stated limit
      Given a python tool `pass`
      And the call has { input: <input> }
      When I execute the inline tool
      Then the call fails with "<error>" and says "<words>"

      Examples:
        | input                 | error         | words                 |
        | &loop { self: *loop } | invalid-input | input.self: is cyclic |
        | [.nan]                | invalid-input | input[0]: NaN         |
        | {67,108,864 × x}      | limit         | 64 MiB (inputBytes)   |
        | {201 × [}{201 × ]}    | limit         | 200 levels            |

  Rule: A schema cannot harm the host

    Scenario: A slow pattern cannot hang the host
      Given a python tool `pass`
      And the tool has { inputSchema: { type: string, pattern: "^(a+)+$" } }
      And the call has { input: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! }
      When I execute the inline tool
      Then the call fails with "invalid-input" and says "simplify its pattern"

    Scenario: A remote $ref is never fetched
      Given the host listens on TCP, UDP and Unix sockets
      And a python tool `pass`
      And the tool has { inputSchema: { $ref: "http://127.0.0.1:{http}/schema.json" } }
      When I execute the inline tool
      Then the call fails with "invalid-tool" and says "never fetched"
      And the host was reached 0 times
      Given a read-only skill context with { network: true }
      When I run the python tool `import urllib.request; urllib.request.urlopen("http://127.0.0.1:{http}/schema.json")`
      Then the host was reached 1 time

  Rule: A wrong option throws

    Scenario Outline: The host's own mistakes throw, and name the option
      Given the file "{outside}/file" with "kept"
      When I try to <action> with <options>
      Then it throws "invalid-option" and says "<words>"
      And "{outside}/file" holds "kept"

      Examples:
        | action           | options                          | words              |
        | make an executor | { limits: { timeoutMs: 0 } }     | limits.timeoutMs   |
        | make an executor | { isolation: docker }            | isolation          |
        | open a context   | { sandboxDir: "{outside}/file" } | not a directory    |
        | open a context   | { writeable: true }              | writeable          |
        | open a context   | { writePaths: [../x] }           | leaves the sandbox |
        | open a context   | { stateDir: "{sandbox}/state" }  | inside the sandbox |
        | execute a tool   | { args: [1] }                    | args[0]            |
