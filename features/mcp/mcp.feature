Feature: Tools over MCP
  inline-tool mcp serves skills to any MCP client, and registerTools adds tools to a host's own server. In these
  scenarios the official client talks to a real server over stdio.

  Rule: A client lists the tools and calls them

    @slow
    Scenario: The documented configuration serves the example skill
      Given the file "towns.csv" with "town"
      And an MCP client uses the configuration in "docs/mcp.md"
      Then the offer of "profile" has { inputSchema: { properties: { args: { type: array }, stdin: { type: string } } } }
      When the MCP client calls "profile" with { args: [towns.csv] }
      Then the tool report has { success: true, changes: [{ path: towns.profile.md, kind: added }], committed: true }
      And the tool report is not flagged as an error

    @slow
    Scenario Outline: Structured content and isError, for an MCP <client>
      Given the file "{skill}/tools.yaml":
        """
        inline_tools:
          - name: invert
            description: Inverts a number
            code: return 1 / input_data["n"]
            input_schema: { type: object, properties: { n: { type: number } }, required: [n] }
          - { name: constructor, code: "open('a', 'w')" }
        """
      And an MCP <client> starts `inline-tool mcp {skill}/tools.yaml --dir {sandbox} --run-code`
      Then the offered names are "invert, constructor_2, read_skill, run_code"
      And the offer of "invert" has { description: Inverts a number, inputSchema: { required: [n] }, outputSchema: { required: [success] } }
      When the MCP client calls "invert" with { n: 2 }
      Then the tool report is exactly { success: true, value: 0.5 }
      When the MCP client calls "invert" with {}
      Then the tool report is flagged as an error
      And the tool report's error.message contains "input.n: is required"
      When the MCP client calls "invert" with { n: 0 }
      Then the tool report's error.traceback contains "ZeroDivisionError"
      When the MCP client calls "constructor_2" with {}
      Then the tool report has { error: { code: denied } }
      And the tool report's error.hint contains "$TMPDIR"
      And the tool report's error.hint lacks "writable"
      When the MCP client calls "run_code" with { code: "print('x' * 500000)" }
      Then the tool report is well-formed text of 20 to 24 KiB

      Examples:
        | client                        |
        | client                        |
        | client of the newest protocol |

    @slow
    Scenario: The manual's examples
      Then every example in "docs/mcp.md" runs

  Rule: A skill's instructions and documents are served with its tools

    @slow
    Scenario: A folder of skills, with their instructions and documents
      Given the file "{skill}/docx/SKILL.md":
        """
        ---
        name: docx
        description: Edits documents
        ---
        Unpack first. See references/page layout.md.
        """
      And small skills in "{skill}" at "pptx"
      And the file "{skill}/docx/scripts/pack.py" with "print('docx')"
      And the file "{skill}/docx/scripts/unpack.py" with "print(1)"
      And the file "{skill}/docx/references/page layout.md" with "Use A4."
      And the file "{skill}/docx/.secrets.txt" with "hidden"
      And the file "{skill}/pptx/scripts/pack.py" with "print('pptx')"
      And the file "{skill}/bad/SKILL.md" with "No front matter"
      And the file "{outside}/private.md" with "private"
      And an MCP client starts `inline-tool mcp {skill} {skill}/docx --dir {sandbox}`
      Then the offered names are "docx_pack, unpack, pptx_pack, read_skill"
      And the MCP server logs "bad/SKILL.md:1: The front matter is missing"
      And the MCP instructions contain "Unpack first."
      And the MCP instructions contain "- docx_pack runs scripts/pack.py"
      And the MCP prompt "docx" contains "Unpack first."
      And the MCP resources are "skill://docx/SKILL.md, skill://docx/references/page%20layout.md, skill://pptx/SKILL.md"
      And the MCP resource "skill://docx/references/page%20layout.md" contains "Use A4."
      When someone runs `ln -sf {outside}/private.md "{skill}/docx/references/page layout.md"`
      Then the MCP resource "skill://docx/references/page%20layout.md" is refused with "leads out of the skill's folder"
      When the MCP client calls "read_skill" with { name: docx }
      Then the tool report has { value: { text: Unpack first…, tools: [{ name: docx_pack }, { name: unpack }] } }
      When the MCP client calls "pptx_pack" with {}
      Then the tool report has { stdout: "pptx\n" }

    @slow
    Scenario: Instructions that a client would cut are read on demand
      Given the file "{skill}/SKILL.md":
        """
        ---
        name: skill
        description: Long
        ---
        {230 × Read on. }
        The end.
        """
      And an MCP client starts `inline-tool mcp {skill} --dir {sandbox}`
      Then the MCP instructions lack "The end."
      And the MCP instructions contain "read_skill"
      And the MCP resource "skill://skill/SKILL.md" contains "The end."

    @slow
    Scenario: With many skills, the instructions still fit
      Given 100 skills in "{skill}", each with long instructions and a script
      And an MCP client starts `inline-tool mcp {skill} --dir {sandbox}`
      Then the MCP instructions contain "read_skill"
      And the MCP instructions lack "s99"
      And the description of "read_skill" says "- s99: Does job 99"
      When the MCP client calls "s99_job" with {}
      Then the tool report has { stdout: "99 []\n" }

  Rule: With --session, variables last

    @slow @needs-sessions
    Scenario: A notebook over stdio, with a skill's files
      Given small skills in "{skill}" at "small"
      And the file "{skill}/small/rates.py" with "RATE = 3"
      And an MCP client starts `inline-tool mcp {skill} --dir {sandbox} --run-code --session`
      When the MCP client calls "run_code" with { skill: small, code: from rates import RATE }
      And the MCP client calls "run_code" with { code: RATE * 2 }
      Then the tool report is exactly { success: true, displays: ["6"] }

  Rule: A client sees the images that a tool makes

    @slow
    Scenario: New images come back as image content
      Given the file "{skill}/tools.yaml":
        """
        inline_tools:
          - name: draw
            code: |
              import struct, zlib
              def chunk(kind, data):
                  return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
              for name, padding in input_data["files"].items():
                  png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
                  png += chunk(b"tEXt", b"a\0" + name.encode() + b" " * (padding or 0))
                  png += chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")
                  open(name, "wb").write(b"no image" if padding is None else png)
              assert not input_data.get("fails")
        """
      And an MCP client starts `inline-tool mcp {skill}/tools.yaml --dir {sandbox} --write`
      When the MCP client calls "draw" with { files: { plot.png: 0, misnamed.jpg: 0, data.bin: 0 } }
      Then the MCP result shows the images "misnamed.jpg, plot.png"
      When the MCP client calls "draw" with { files: { plot.png: 1 }, fails: true }
      Then the MCP result shows the images ""
      When the MCP client calls "draw" with { files: { 0.png: null, 1.png: 4000000, 2.png: 0, 3.png: 0, 4.png: 0, 5.png: 0, 6.png: 0 } }
      Then the MCP result shows the images "2.png, 3.png, 4.png, 5.png"
      And the MCP result's content.length is 9
      And the tool report's notices contains "Images not shown: 3."

    @needs-pandas @slow
    Scenario: A plot from matplotlib is seen
      Given an MCP client starts `inline-tool mcp --dir {sandbox} --write --run-code --python /usr/bin/python3 --timeout 100`
      When the MCP client calls "run_code" with { code: "import matplotlib.pyplot as p; p.plot([1, 2]); p.savefig('plot.png')" }
      Then the MCP result shows the images "plot.png"

  Rule: A tool's annotations promise only what the sandbox enforces

    @slow
    Scenario Outline: Annotations are true to what is enforced: <flags>
      Given the host listens on TCP, UDP and Unix sockets
      And the file "{skill}/tools.yaml":
        """
        inline_tools:
          - name: plain
            code: &probe |
              import socket
              def can(act):
                  try: return bool(act())
                  except OSError: return False
              return {"writes": can(lambda: open("a", "w")), "network": can(lambda: socket.create_connection(("127.0.0.1", {tcp})))}
          - { name: modest, code: *probe, writes: false, network: false }
        """
      And an MCP client starts `inline-tool mcp {skill}/tools.yaml --dir {sandbox} <flags>`
      Then the offer of "plain" has { annotations: { readOnlyHint: <read-only>, openWorldHint: <network> } }
      And the offer of "modest" has { annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false } }
      When the MCP client calls "plain" with {}
      Then the tool report has { value: { writes: <writes>, network: <network> } }
      When the MCP client calls "modest" with {}
      Then the tool report has { value: { writes: false, network: false } }

      Examples:
        | flags     | writes | network | read-only |
        |           | false  | false   | true      |
        | --write   | true   | false   | false     |
        | --network | false  | true    | false     |

    @slow
    Scenario: Without a sandbox, no tool is called read-only or closed
      Given these tools are offered:
        """
        - { name: modest, code: return 1, capabilities: { writes: false, network: false } }
        """
      And an MCP client starts a host whose executor has { isolation: none }
      Then the offer of "modest" has { annotations: { readOnlyHint: false, openWorldHint: true } }

  Rule: A tool ends when its client no longer waits for it

    @slow
    Scenario: Cancellation reaches the process, and the server goes on
      Given the skill has a script "nap" that writes a file and then sleeps
      And an MCP client starts `inline-tool mcp {skill} --dir {sandbox} --write --run-code`
      When the MCP client cancels "nap" while it sleeps
      Then the sleeping script has been ended, and its file was not kept
      When the MCP client calls "run_code" with { code: return 1 }
      Then the tool report has { value: 1 }

    @slow
    Scenario: A client that hangs up takes the server and its tools along
      Given the skill has a script "nap" that writes a file and then sleeps
      When a client of `inline-tool mcp {skill} --dir {sandbox} --write --timeout 200` hangs up while "nap" sleeps
      Then the MCP server has { exitCode: 0, timedOut: false }
      And the sleeping script has been ended, and its file was not kept

  Rule: A server that cannot start says why

    Scenario: A server of the SDK's first version is named as such
      Given a read-only skill context
      And run_code is offered too
      When I try to register the toolset with a server of SDK 1.x
      Then it throws "invalid-option" and says "@modelcontextprotocol/sdk…npm install @modelcontextprotocol/server@2"

    Scenario: Nothing to serve is a wrong call, and says so off the protocol's stream
      When the shell runs `inline-tool mcp --dir .`
      Then the shell's status is 2
      And the shell's stderr holds `There is nothing to serve`
      And the shell's stdout is ``

    @slow
    Scenario: A missing peer is named, with the command that installs it
      Given the package is installed without its optional peers
      When the shell runs `inline-tool mcp $EXAMPLES/csv-profiler --dir . --write`
      Then the shell's status is 3
      And the shell's stderr holds `npm install @modelcontextprotocol/server@2`
