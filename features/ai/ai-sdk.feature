Feature: Tools for the AI SDK
  toAiTools hands tools to generateText or streamText, so that a model can call them. The model gets a tool report: a
  short form of the result. Here the model is scripted, while its server, the provider package and the AI SDK are real.

  Rule: A model is offered each tool under a valid name, with a JSON Schema

    Scenario: Each tool appears with its schema
      Given a read-only skill context
      And these tools are offered:
        """
        - name: count
          description: Counts words
          code: pass
          inputSchema: { type: object, properties: { text: { type: string } }, required: [text] }
        - { name: anything, code: pass }
        - { name: convert, root: "{skill}", script: scripts/convert.py }
        - name: sum
          code: pass
          inputSchema: { type: array, items: { $ref: "#/$defs/n" }, $defs: { n: { type: number } } }
        """
      And run_code is offered too
      When I list the tools to a model
      Then the offered names are "count, anything, convert, sum, run_code"
      And the offer of "count" has { description: Counts words, inputSchema: { required: [text], additionalProperties: <absent> } }
      And the offer of "anything" has { inputSchema: { type: object, additionalProperties: true } }
      And the offer of "convert" has { inputSchema: { properties: { args: { type: array }, stdin: { type: string } }, required: <absent> } }
      And the offer of "sum" has { inputSchema: { properties: { input: { items: { $ref: "#/$defs/n" } } }, $defs: { n: { type: number } } } }
      And the offer of "run_code" has { inputSchema: { required: [code], properties: { language: { enum: [python, javascript, typescript, bash] } } } }

    Scenario: A zod schema is shown as JSON Schema, and applied once
      Given a read-only skill context
      And an offered tool whose zod schema has a default and a transform
      When I list the tools to a model
      Then the offer of "repeat" has { inputSchema: { required: [word], properties: { times: { default: 2 } } } }
      When a model calls "repeat" with { word: hi }
      Then the tool report has { value: hi!hi! }

    Scenario: Names are made valid and unique
      Given a read-only skill context
      And these tools are offered:
        """
        - { name: résumé maker.v2, code: return 1 }
        - { name: a, code: return 2 }
        - { name: a, code: return 3 }
        - { name: a_2, code: return 4 }
        - { name: 3d, code: return 5 }
        - { name: run_code, code: return 6 }
        - { code: return 7 }
        """
      And run_code is offered too
      When I list the tools to a model
      Then the offered names are "resume_maker_v2, a, a_3, a_2, _3d, run_code_2, inline_tool, run_code"
      When a model calls "a_3" with {}
      Then the tool report has { value: 3 }
      And any list of tool names comes out valid and unique, and valid names stay

    @slow
    Scenario: The manual's examples
      Then every example in "docs/ai-sdk.md" runs
      And every example in "docs/code-mode.md" runs

    @slow @needs-pandas @needs-sessions
    Scenario: The recipes
      Then every example in "docs/recipes.md" runs

  Rule: A model chooses a tool's input, and nothing else about the call

    Scenario: A script takes args and stdin
      Given the file "{skill}/echo.py" with "import sys; print(sys.argv[1:], sys.stdin.read())"
      And a read-only skill context with { readPaths: ["{skill}"] }
      And these tools are offered:
        """
        - { name: echo, root: "{skill}", script: echo.py }
        """
      When a model calls "echo" with { args: ["a; b", 3], stdin: text }
      Then the tool report has { stdout: "['a; b', '3'] text\n" }
      When a model calls "echo" with { args: null, stdin: null }
      Then the tool report has { stdout: "[] \n" }
      When a model calls "echo" with { args: "a b", readPaths: [/] }
      Then the tool report has { success: false, error: { code: invalid-input }, stdout: <absent> }
      And the tool report's error.message contains "readPaths"
      And the tool report's error.hint contains "{ "args": ["…"]"

    Scenario: Input is checked, and one that is no object is wrapped
      Given a read-only skill context
      And these tools are offered:
        """
        - { name: sum, code: return sum(input_data), inputSchema: { type: array, items: { type: number } } }
        """
      When a model calls "sum" with { input: [1, -1] }
      Then the tool report is exactly { success: true, value: 0 }
      When a model calls "sum" with { input: [one] }
      Then the tool report's error.message contains "input[0]: must be number"

    @slow
    Scenario: run_code takes code and a language, and nothing else
      Given a writable skill context
      And a draft
      And run_code is offered too
      When a model calls "run_code" with { language: javascript, code: "require('fs').writeFileSync('a', ''); return 1" }
      Then the tool report has { value: 1, changes: [{ path: a }] }
      And the sandbox holds only ""
      When a model calls "run_code" with { code: return 1, root: "{outside}" }
      Then the tool report has { error: { code: invalid-input } }

  Rule: A model is told what happened, in a report of bounded size

    Scenario Outline: The model gets the value, the output and the changed paths<how>
      Given a writable skill context
      And these tools are offered:
        """
        - name: save
          code: |
            open("a.txt", "w").write(input_data["text"])
            print("saved")
            return {"length": 2}
        """
      When a model calls "save" with { text: hi }<how>
      Then the tool report is exactly { success: true, value: { length: 2 }, stdout: "saved\n", changes: [{ path: a.txt, kind: added }], committed: true }
      And "a.txt" holds "hi"

      Examples:
        | how                  |
        |                      |
        | , through streamText |

    Scenario: On failure the model gets the message and the hint, and the conversation goes on
      Given a read-only skill context
      And run_code is offered too
      And the model is reached through Anthropic
      When a model calls "run_code" with { code: "print('first'); open('a.txt', 'w')" }
      Then the tool report has { success: false, error: { code: denied }, stdout: "first\n" }
      And the tool report's error.message contains "a.txt"
      And the tool report's error.hint contains "$TMPDIR"
      And the tool report is flagged as an error
      When a model calls "run_code" with { code: return 1 }
      Then the tool report is not flagged as an error

    @slow
    Scenario: A report is bounded, whatever the tool does
      Given a writable skill context
      And these tools are offered:
        """
        - name: flood
          code: |
            import sys
            for n in range(300): open(f"file-{n:040}", "w").close()
            print("first" + "😀" * 100_000 + "last")
            print("\x01" * 100_000, file=sys.stderr)
            if input_data["fails"]: raise ValueError("x" * 100_000)
            return list(range(100_000))
        """
      When a model calls "flood" with { fails: true }
      Then the tool report is well-formed text of 20 to 24 KiB
      And the tool report has { success: false, committed: false, truncated: true }
      When a model calls "flood" with { fails: false }
      Then the tool report is well-formed text of 20 to 24 KiB
      And the tool report has { success: true, value: <absent>, truncated: true, changesLeftOut: 244 }
      And the tool report's stdout contains "first😀"
      And the tool report's stdout contains "😀last"
      And the tool report's valuePreview contains "99998,99999]"

  Rule: Aborting the request ends the tool

    Scenario: Cancellation reaches the process
      Given the skill has a script "nap" that writes a file and then sleeps
      And a writable skill context with { readPaths: ["{skill}"] }
      When generateText is aborted while the tool "nap" sleeps
      Then the sleeping script has been ended, and its file was not kept

  Rule: The host's own mistakes throw

    Scenario: The host's mistakes are named before any request
      Given a read-only skill context
      When I try to call toAiTools with { tools: null }
      Then it throws "invalid-option" and says "tools: expected an array"
      When I try to call toAiTools with {}
      Then it throws "invalid-option" and says "give tools, skills or runCode"
      When I try to call toAiTools with { runCode: true, call: { limits: { timeoutMs: -1 }, stdin: a } }
      Then it throws "invalid-option" and says "toAiTools. options.call.limits.timeoutMs…stdin"
      When I try to call toAiTools with { skills: [./skills] }
      Then it throws "invalid-option" and says "skills[0]: expected what loadSkill gives"
      When I try to call toAiTools with { tools: [], context: ./work }
      Then it throws "invalid-option" and says "context: expected"
      When I try to call toAiTools with { tools: [{ name: bad, code: pass, inputSchema: { type: text } }] }
      Then it throws "invalid-tool" and says "tools[0] ("bad"). inputSchema"

    @slow
    Scenario: A missing peer is named, with the command that installs it
      Given the package is installed without its optional peers
      When that installation runs toAiTools
      Then the shell's stdout holds `npm install ai@6`
