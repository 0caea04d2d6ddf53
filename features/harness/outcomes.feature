Feature: Every call has one outcome, which the model sees as JSON
  A model asks for tools, and the harness runs each call in the sandbox. Whatever happens, the call ends as a result,
  an artifact, a failure, a time-out or a refusal, and the model is told enough to get its next try right.

  Rule: A result carries the tool's value, its output and its changes

    Scenario: A result
      Given the turn has these tools:
        """
        add: return input_data["a"] + input_data["b"]
        save: |
          print("saving")
          open("sum.txt", "w").write("5")
        """
      When in a turn the model calls "add" with { a: 2, b: 3 } and "save"
      Then the turn's outcomes are like [{ kind: result, toolName: add, input: { a: 2, b: 3 } }, { kind: result, changes: [{ path: sum.txt }] }]
      And the model is sent result 1 as { value: 5 }
      And the model is sent result 2 as { stdout: "saving\n", changes: ["added sum.txt"] }
      And "sum.txt" holds "5"

    Scenario: A script takes arguments
      Given a read-only skill context with { readPaths: ["{skill}"] }
      And the file "{skill}/greet.py" with "import sys; print('Hello', sys.argv[1])"
      And the turn has these tools:
        """
        greet: { root: "{skill}", script: greet.py }
        """
      When in a turn the model calls "greet" with { args: [Ada] }, then calls "greet" with { args: Ada }
      Then the turn's outcomes are "result, denied:validation"
      And the model is sent result 1 as { stdout: "Hello Ada\n" }

    Scenario Outline: What an output schema makes of a value reaches the model as JSON, or as a failure
      Given the turn has these tools:
        """
        save: open("a.txt", "w"); return 2
        """
      And the output schema of "save" turns its number into <form>
      When in a turn the model calls "save"
      Then the turn's outcomes are like [{ kind: <kind>, changes: [{ path: a.txt }] }]
      And the model is sent result 1 like <content>

      Examples:
        | form     | kind    | content                                          |
        | bytes    | result  | { value: { 0: 2 }, changes: [added a.txt] }      |
        | a BigInt | failure | { code: invalid-output, changes: [added a.txt] } |

  Rule: A failure is an outcome, never an exception

    Scenario: A failure says why, and that its files were not kept
      Given the turn has these tools:
        """
        broken: |
          open("half.txt", "w").write("half")
          raise ValueError("no such customer")
        """
      When in a turn the model calls "broken"
      Then the turn's outcomes are "failure:exception"
      And the model is sent result 1 like { error: "…no such customer…", code: exception, traceback: "…line 2…", note: "…not kept…", changes: <absent> }
      And "half.txt" does not exist

    Scenario: What the kernel refuses is a failure of the tool
      Given a read-only skill context
      And the turn has these tools:
        """
        save: open("a.txt", "w")
        """
      When in a turn the model calls "save"
      Then the turn's outcomes are "failure:denied"
      And the model is sent result 1 like { error: "…read-only…", hint: "Write scratch files under $TMPDIR." }

    Scenario: An executor that has been closed is a failure, not an exception
      Given the turn has these tools:
        """
        fine: return 1
        """
      And the turn's executor is closed
      When in a turn the model calls "fine"
      Then the turn's outcomes are "failure:closed"

  Rule: Input that a tool should not get is refused before it runs

    Scenario: Input that the schema refuses comes back with a hint
      Given the turn has these tools:
        """
        add:
          code: return 1
          inputSchema: { type: object, properties: { a: { type: number } }, required: [a] }
        """
      When in a turn the model calls "add" with { a: two }, then calls "add" with { a: 2 }
      Then the turn's outcomes are "denied:validation, result"
      And the model's first request is like { tools: [{ name: add, schema: { required: [a] } }] }
      And the model is sent result 1 like { error: "…input.a…", denied: validation, hint: "…" }
      And the turn's decision is like { repairs: 1 }

    Scenario Outline: A number that may have lost digits reaches no tool
      Given the model's provider speaks the <format> format
      And a host tool "echo" that returns its input
      When in a turn the model:
        | calls "echo" with the text `{"n": [1234567890123456789]}`                                                   |
        | calls "echo" with the text `{"n": -123456789012345678901234567890}`                                         |
        | calls "echo" with the text `{"n": [9007199254740991, 6.02e23, 0.30000000000000004, "1234567890123456789"]}` |
      Then the turn's outcomes are "denied:validation, denied:validation, result"
      And the model is sent result 1 like { error: "…2^53…string…" }

      Examples:
        | format    |
        | openai    |
        | anthropic |

  Rule: The model is offered only valid tools, under names that any provider takes

    Scenario: An invalid tool is reported and left out, and the others work
      Given the turn has these tools:
        """
        empty: ""
        fine: return 1
        """
      When in a turn the model calls "empty" and "fine"
      Then the model is first offered "fine"
      And the turn's outcomes are "denied:blocked, result"
      And the turn's problems are like [{ source: tools, message: "…empty…non-empty code…" }]

    Scenario: Names that a provider would refuse, and names that clash, are changed
      Given the turn has these tools:
        """
        word count: return "sandbox"
        lookup: return "sandbox"
        """
      And a host tool "lookup" that returns "host"
      When in a turn the model calls "lookup" and "lookup_2" and "word_count"
      Then the model is first offered "lookup, word_count, lookup_2"
      And the turn's outcomes are like [{ content: { value: host } }, { content: { value: sandbox } }, { kind: result }]
