Feature: What a toolset tells a model, and its host
  A model is told what is true of the place where its code runs, and sees what the code shows. The host sets the terms of
  each call, and gets each whole result.

  Rule: The description of run_code is true of its set

    Scenario: A read-only context with nothing granted
      Given a read-only skill context
      And run_code is offered too
      When I list the tools to a model
      Then the description of "run_code" says "Runs Python, JavaScript, TypeScript or Bash…No variable…lasts…read-only…no network…30 s"
      And the description of "run_code" does not say "host."

    Scenario: Grants, limits and notes
      Given a writable skill context with { writePaths: [out], network: { allow: [api.example.com, "db.example.com:8443"], deny: [old.example.com] }, secrets: { API_KEY: { value: hush-hush, hosts: [api.example.com] } }, dependencies: { python: [tabulate>=0.9] }, install: { allow: [rich] }, interpreters: { bash: /nowhere/bash } }
      And the toolset has { runCode: { notes: The data is in sales.csv. }, call: { limits: { timeoutMs: 5000 } } }
      When I list the tools to a model
      Then the description of "run_code" says "Runs Python, JavaScript or TypeScript in"
      And the description of "run_code" says "cannot change .git…write only to "out"…only these hosts: api.example.com, db.example.com:8443…not old.example.com…$API_KEY…tabulate>=0.9…rich…5 s…The data is in sales.csv."
      And the description of "run_code" does not say "hush"
      And the offer of "run_code" has { inputSchema: { properties: { language: { enum: [python, javascript, typescript] }, skill: <absent> } } }

    Scenario: Without Python, the default is a language that is there
      Given a read-only skill context with { interpreters: { python: /nowhere/python } }
      And the toolset has these functions, which return their input:
        """
        echo: { description: Says it again. }
        """
      When a model calls "run_code" with { code: "return await host.echo(1)" }
      Then the tool report has { value: 1 }
      And the description of "run_code" says "// Says it again."
      And the description of "run_code" does not say "Python"

    @needs-sessions
    Scenario: A session, and what takes a call out of it
      Given a read-only skill context
      And a session with { limits: { timeoutMs: 9000 } }
      And the toolset has { runCode: true, call: { limits: { maxMemoryBytes: 2147483648 } } }
      When I list the tools to a model
      Then the description of "run_code" says "Variables…last from one call to the next…display(…9 s and 1024 MiB"
      Given small skills in "{skill}" at "small"
      And the skills in "{skill}" are offered
      When I list the tools to a model
      Then the description of "run_code" says "With `skill`, a call may run apart"
      Given the toolset has { call: { readPaths: ["{outside}"] } }
      When I list the tools to a model
      Then the description of "run_code" says "No variable…lasts"

  Rule: In a session, variables last and displays reach the model

    Background:
      Given the file "picture.py":
        """
        import struct, zlib
        def chunk(kind, data):
            return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        def png(width=1):
            head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0))
            return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes(width + 1))) + chunk(b"IEND", b"")
        class Picture:
            def __init__(self, data): self.data = data
            def __repr__(self): return "a picture"
            def _repr_png_(self): return self.data
        """
      And a writable skill context
      And run_code is offered too

    @needs-sessions
    Scenario Outline: Text and images, through <route>
      Given a session
      And the model is reached through <route>
      When a model runs the python code `from picture import *; n = 20`
      Then the tool report is exactly { success: true }
      When a model runs the python code `display(Picture(png())); n + 1`
      Then the tool report is exactly { success: true, displays: [a picture, "21"] }
      And the model sees 1 image

      Examples:
        | route     |
        | OpenAI    |
        | Anthropic |
        | Google    |
        | MCP       |

    @needs-sessions
    Scenario: An image that a provider would refuse is left out, and a report stays bounded
      Given a session
      And the model is reached through Anthropic
      When a model runs the python code `from picture import *; [display(Picture(each)) for each in [b"junk", png(9000)] + [png()] * 5];`
      Then the model sees 4 images
      And the tool report has { notices: ["Images not shown: 3.…"] }
      When a model runs the python code `[display(["é" * 9000]) for _ in range(50)]; print("x" * 99_999)`
      Then the tool report is well-formed text of 20 to 24 KiB
      And the tool report has { truncated: true }

    @needs-sessions
    Scenario Outline: A traceback is sent once: <language>
      Given a session
      When a model runs the <language> code `<code>`
      Then the tool report has { error: { traceback: …oops… }, stderr: "first\n" }

      Examples:
        | language   | code                                                          |
        | python     | import sys; print("first", file=sys.stderr); raise OSError("oops") |
        | javascript | console.error('first'); throw new Error('oops')               |

    @needs-sessions
    Scenario: The model hears when the variables are not as its code left them
      Given a session
      When a model runs the javascript code `process.kill(process.pid, 'SIGKILL')`
      Then the tool report has { success: false, state: restored, notices: […] }

    @needs-sessions
    Scenario: A host whose provider takes no images removes them
      Given a session
      And the host's onResult removes the images
      When a model runs the python code `from picture import *; Picture(png())`
      Then the tool report is exactly { success: true, displays: [a picture] }

    @needs-sessions
    Scenario: Over MCP, a session on a draft shows the files that it drew, with no structured content to hide them
      Given a draft
      And a session
      And the model is reached through MCP
      When a model runs the python code `from picture import *; open("a.png", "wb").write(png());`
      Then the model sees 1 image
      And the MCP result has { structuredContent: <absent> }
      When a model runs the python code `return 1`
      Then the MCP result has { structuredContent: { value: 1 } }

    Scenario Outline: Outside a session, images displace structured content only for a client that would drop them
      Given the model is reached through MCP, from "<client>"
      When a model runs the python code `from picture import *; open("a.png", "wb").write(png())`
      Then the model sees 1 image
      And the MCP result has { structuredContent: <content> }

      Examples:
        | client      | content           |
        | a-program   | { success: true } |
        | claude-code | <absent>          |

  Rule: The host sets the terms of each call, and gets its result

    Scenario Outline: call and onResult, through <route>
      Given a writable skill context
      And the file "{outside}/rate" with "3"
      And the toolset has { runCode: true, call: { env: { UNIT: kg }, readPaths: ["{outside}"], commit: never } }
      And the host listens to the toolset's output and results
      And the model is reached through <route>
      When a model runs the bash code `echo $(cat {outside}/rate) $UNIT; touch a`
      Then the tool report has { stdout: "3 kg\n", committed: false }
      And the description of "run_code" says "No file that it writes is kept"
      And the host has { output: "3 kg\n", results: [{ name: run_code, code: echo…, id: …, exitCode: 0 }], warnings: [] }

      Examples:
        | route  |
        | OpenAI |
        | MCP    |

    Scenario: An error in onResult does not lose the call
      Given a writable skill context
      And run_code is offered too
      And the host listens to the toolset's output and results, and then fails
      When a model runs the python code `open("a", "w").write("kept"); return 1`
      Then the tool report has { success: true, value: 1, committed: true }
      And the host has { warnings: [onResult…The log is full] }

    Scenario: Nor does one that hangs, once the request is aborted
      Given a read-only skill context
      And run_code is offered too
      When a call is aborted while its onResult hangs
      Then the tool report is exactly { success: true }

    Scenario Outline: The report is of the result as onResult left it: <edit>
      Given a read-only skill context
      And run_code is offered too
      And the host listens to the toolset's output and results
      And the host's onResult <edit>
      When a model runs the python code `print("private"); return 1`
      Then the tool report is exactly <report>
      And the host has { warnings: <warnings> }

      Examples:
        | edit                             | report                      | warnings            |
        | deletes the value and the output | { success: true }           | []                  |
        | unsets all but the value         | { success: true, value: 1 } | []                  |
        | makes the value a bigint         | { success: true }           | [onResult…BigInt]   |

  Rule: Every provider takes every tool's schema

    Background:
      Given a read-only skill context
      And these tools are offered:
        """
        - name: either
          code: return input_data
          inputSchema:
            type: object
            oneOf:
              - { properties: { kind: { const: id }, id: { type: integer } }, required: [kind, id] }
              - { $ref: "#/$defs/named" }
            $defs: { named: { properties: { kind: { const: name }, name: { type: string } }, required: [kind, name] } }
        - name: odd
          code: return input_data
          inputSchema:
            type: object
            properties: { "filter[id]": { type: integer }, filter_id: { type: string }, größe: { enum: [1, big] }, list: { type: array }, pair: { type: array, prefixItems: [{ type: string }], items: false } }
            required: ["filter[id]"]
        - { name: tree, code: return input_data, inputSchema: { type: array, items: { $ref: "#" } } }
        - { name: old, code: pass, inputSchema: { type: array, items: [{ type: string }, { type: number }] } }
        - { name: open, code: return input_data }
        """

    Scenario Outline: The request that <route> sends
      Given the model is reached through <route>
      When a model calls "either" with { kind: name, name: Ash }
      Then the tool report has { value: { name: Ash } }
      And the offer of "either" has { inputSchema: { properties: { id: { type: integer }, name: { type: string }, kind: { anyOf: [{}, {}] } }, required: [kind] } }
      When a model calls "odd" with { filter_id_2: 7, filter_id: x }
      Then the tool report is exactly { success: true, value: { "filter[id]": 7, filter_id: x } }
      And the offer of "odd" has { inputSchema: { required: [filter_id_2] } }

      Examples:
        | route     |
        | OpenAI    |
        | Anthropic |
        | Google    |
        | MCP       |

    Scenario: Data in a schema stays as it is
      Given these tools are offered:
        """
        - { name: data, code: pass, inputSchema: { properties: { shape: { const: { $ref: elsewhere, enum: [1, a] } } } } }
        """
      When I list the tools to a model
      Then the offer of "data" has { inputSchema: { properties: { shape: { const: { $ref: elsewhere, enum: [1, a] } } } } }

    Scenario: The tool's own schema still decides, and its own names still pass
      When a model calls "either" with { kind: id, name: Ash }
      Then the tool report has { error: { code: invalid-input } }
      When a model calls "odd" with { "filter[id]": 7 }
      Then the tool report has { value: { "filter[id]": 7 } }
      When a model calls "tree" with { input: [[], [[]]] }
      Then the tool report has { value: [[], [[]]] }
