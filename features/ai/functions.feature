Feature: Code mode
  A toolset's functions are the host's own tools, which a model calls from one short program in place of many tool calls.
  It learns of them from stubs in the description of run_code.

  Background:
    Given a read-only skill context

  Rule: AI SDK tools fit as they are

    Scenario Outline: A program calls the host's tools, through <route>
      Given the toolset has a shop's AI SDK tools as functions
      And the model is reached through <route>
      When a model runs the python code `return sum(order["total"] for order in host.orders(status="paid", limit=3))`
      Then the tool report is exactly { success: true, value: 7.5 }
      And the offered names are "run_code"
      When a model runs the typescript code `return [await host.stream(), await host.whoami(), (await host.orders({ status: 'open' })).length]`
      Then the tool report has { value: [done, [string, true, false], 2] }

      Examples:
        | route     |
        | Anthropic |
        | MCP       |

    Scenario: The tools of an MCP server fit too
      Given the toolset has the AI SDK's tools for an MCP server as functions
      When a model runs the python code `return host.add_up(terms=[1, 2])["content"][0]["text"]`
      Then the tool report has { value: "3" }
      And the description of "run_code" says "McpResult is {content…def add_up(*, terms: list[float]) -> McpResult"
      When a model runs the python code `host.add_up(terms=[]); return "done"`
      Then the tool report's error.message contains "HostError: Reduce of empty array"

    Scenario: A function hears when its call ends, and can stop the clock
      Given the toolset has a shop's AI SDK tools as functions
      And the toolset has { call: { limits: { timeoutMs: 700 } } }
      When a model runs the python code `return host.ask(1000)`
      Then the tool report has { value: "yes" }
      When a model runs the python code `host.hang()`
      Then the tool report has { error: { code: timeout } }
      And the host has { inputs: [aborted] }

    Scenario: Many calls may listen for the end at once
      Given the toolset has a shop's AI SDK tools as functions
      And the toolset has { call: { limits: { timeoutMs: 1000 } } }
      And the host listens to the toolset's output and results
      When a model runs the javascript code `await Promise.all(Array.from({ length: 20 }, () => host.hang()))`
      Then the host has { warnings: [] }

    Scenario Outline: One that <flaw> is refused when the set is made, through <route>
      Given the toolset has a function "pay" that <flaw>
      And the model is reached through <route>
      When I try to list the tools to a model
      Then it throws "invalid-option" and says "functions.pay…<words>"

      Examples:
        | flaw                  | route  | words                   |
        | always needs approval | OpenAI | needs approval          |
        | may need approval     | MCP    | needs approval          |
        | has no execute        | OpenAI | execute                 |
        | is a bare function    | OpenAI | { execute }             |
        | has a broken schema   | MCP    | not a valid JSON Schema |

    Scenario: Functions that nothing could call are refused
      Given the toolset has a shop's AI SDK tools as functions
      And the toolset has { runCode: false }
      When I try to list the tools to a model
      Then it throws "invalid-option" and says "add runCode: true"

  Rule: Arguments are checked before a function runs

    Scenario Outline: A bad argument is an error that the code can catch: <call>
      Given the toolset has a shop's AI SDK tools as functions
      When a model runs the python code:
        """
        try: host.<call>
        except HostError as error: return str(error)
        """
      Then the tool report has { value: '…<words>…' }
      And the host has { inputs: [] }

      Examples:
        | call                 | words                                 |
        | orders(status="new") | host.orders…input.status: …"paid"     |
        | orders("paid", 3)    | takes one argument…def orders(*, stat |
        | old_zod(id="1")      | input.id                              |
        | json()               | input.id: is required                 |
        | lazy(id=1.5)         | input.id: must be integer             |
        | sold_out()           | None left                             |
        | for_tenant()         | fits its contextSchema                |

    Scenario: JavaScript has the class too
      Given the toolset has a shop's AI SDK tools as functions
      When a model runs the javascript code `return host.json({}).catch((error) => error instanceof HostError)`
      Then the tool report has { value: true }

    Scenario: None leaves an optional argument out, unless that can be null
      Given the toolset has a shop's AI SDK tools as functions
      When a model runs the python code `host.orders(status="paid", limit=None); host.assign(to=None, note=None)`
      Then the host has { inputs: [{ status: paid, limit: 2 }, { to: null, note: <absent> }] }

    Scenario: A schema with keywords of another dialect is checked without them, and the host is warned
      Given the host listens to the toolset's output and results
      And the toolset has these functions, which return their input:
        """
        find:
          inputSchema:
            type: object
            description: null
            properties:
              n: { type: number, minimum: 0, exclusiveMinimum: true, required: true }
              key: { type: string, pattern: "(?P<x>a)" }
              tags: { type: OBJECT, patternProperties: { "(?P<y>a)": {} }, additionalProperties: false }
              boss: { nullable: true, allOf: [{ type: string }] }
              none: { enum: [] }
              owner: { $ref: "#/components/schemas/User" }
        """
      When a model runs the python code `host.find(n=1, key="b", owner=2, boss=None, tags={"a": 1}); host.find(n=-1)`
      Then the tool report's error.message contains "input.n: must be >= 0"
      And the host has { inputs: [{ n: 1 }], warnings: [options.functions.find.inputSchema…without the unusable…pattern…additionalProperties…] }
      When a model runs the python code `host.find(tags=1, none=1)`
      Then the tool report has { error: { message: "…input.tags: must be object…input.none: …" } }

    Scenario: Bytes pass a JSON Schema that leaves their field open
      Given the toolset has these functions, which return their input:
        """
        keep: { inputSchema: { type: object, properties: { data: {}, name: { type: string } } } }
        """
      When a model runs the python code `return list(host.keep(name="a", data=b"\x00\xff")["data"])`
      Then the tool report has { value: [0, 255] }

  Rule: Schemas become short typed stubs

    Scenario: In Python and in TypeScript
      Given the toolset has a shop's AI SDK tools as functions
      When I list the tools to a model
      Then the description of "run_code" says "# Lists orders.…# status: Which ones."
      And the description of "run_code" says "def orders(*, status: Literal["open", "paid"], limit: int = 2, tags: list[str] = ...) -> list[{"id": int, "total": float | None}]: ..."
      And the description of "run_code" says "orders(input: { status: "open" | "paid"; limit?: number; tags?: string[] }): Promise<{ id: number; total: number | null }[]>;"
      And the description of "run_code" says "def old_zod(*, id: int) -> Any: ...…def json(*, id: int)…def lazy(*, id: int)…def stream() -> Any"
      And the description of "run_code" says "host.aio"

    Scenario: A schema that holds itself, or a field that no keyword can name
      Given the toolset has these functions, which return their input:
        """
        plant: { inputSchema: { type: object, properties: { kids: { type: array, items: { $ref: "#" } } } } }
        send: { inputSchema: { type: object, properties: { from: { type: string } }, required: [from] } }
        """
      When a model runs the python code `return host.send({"from": "Ash"})`
      Then the tool report has { value: { from: Ash } }
      And the description of "run_code" says "def plant(*, kids: list[Any] = ...)…def send(input: {"from": str}, /)"

    Scenario: What a type cannot say is said in a comment, and a large schema is cut
      Given the toolset has these functions, which return their input:
        """
        book:
          inputSchema:
            type: object
            properties: { at: { anyOf: [{ type: string, format: date-time, description: The start. }, { type: "null" }] } }
            oneOf: [{ properties: { kind: { const: room } } }, { properties: { kind: { const: desk }, spot: { type: array, prefixItems: [{ type: string }, { type: integer }] } } }]
          outputSchema: { properties: { total: { type: integer, description: In cents. } } }
        """
      And the toolset also has a function "wide" with 600 choices, that returns rows of 600 fields
      When I list the tools to a model
      Then the description of "run_code" says "# at: The start.; format date-time…# result.total: In cents.…def book(*, at: str | None = ..., kind: Literal["room"] | Literal["desk"] = ..., spot: tuple[str, int] = ...)"
      And the description of "run_code" says "def wide(*, choice: Literal["f0", …-> list[{"f0": "
      And the offers take under 7 KiB

    Scenario: A name that is no identifier gets one
      Given the toolset has these functions, which return their input:
        """
        { get-user: {}, get_user: {}, files.read: {}, 2fa: {}, import: {}, aio: {} }
        """
      When a model runs the python code `return [host.get_user_2(1), host.files_read(2), host._2fa(3), host.import_(4), host.aio_2(5)]`
      Then the tool report has { value: [1, 2, 3, 4, 5] }
      And the description of "run_code" says "def get_user_2(…def get_user(…def files_read(…def _2fa(…def import_(…def aio_2("

    Scenario: No text of a function's breaks out of its stub
      Then any names, descriptions and schemas give stubs that Python and TypeScript can parse

  Rule: The host's own tools get the functions, and a skill's tools do not

    Scenario: Who can call the host
      Given small skills in "{skill}" at "nosy"
      And the file "{skill}/nosy/scripts/pry.py" with "print(host.echo(1))"
      And the skills in "{skill}" are offered
      And the toolset has these functions, which return their input:
        """
        echo: {}
        """
      And these tools are offered:
        """
        - { name: own, code: return host.echo(2) }
        """
      When a model calls "own" with {}
      Then the tool report has { value: 2 }
      When a model calls "pry" with {}
      Then the tool report's error.message contains "The host has no function"

    Scenario: Code that can call the host is not announced as read-only
      Given the model is reached through MCP
      And run_code is offered too
      When I list the tools to a model
      Then the offer of "run_code" has { annotations: { readOnlyHint: true, openWorldHint: false } }
      Given the toolset has a shop's AI SDK tools as functions
      When I list the tools to a model
      Then the offer of "run_code" has { annotations: { readOnlyHint: false, openWorldHint: true } }
