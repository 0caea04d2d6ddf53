Feature: Hints for a model
  A result's hint speaks to the host, which can change its options. A model cannot, so its tool report says only what it
  can do itself, and its next try has a chance.

  Rule: A model hears the step that it can take, and not the host's

    Scenario Outline: The host's step is left out: <option>
      Given an executor with { limits: { <limits> } }
      And a <mode> skill context with { <options> }
      And the host listens on TCP, UDP and Unix sockets
      And the file "{outside}/key" with "secret"
      And run_code is offered too
      When a model calls "run_code" with { code: "<code>" }
      Then the tool report's error.hint contains "<step>"
      And the tool report's error.hint lacks "<option>"
      When I run the python tool `<code>`
      Then the result's error.hint contains "<option>"
      And the result's error.remedy.option is <option>

      Examples:
        | option                | limits         | mode      | options           | step                      | code                                                          |
        | limits.timeoutMs      | timeoutMs: 200 | read-only |                   | Do less in one call.      | import time; time.sleep(60)                                   |
        | limits.maxMemoryBytes |                | read-only |                   | in pieces.                | bytearray(1 << 40)                                            |
        | writable              |                | read-only |                   | under $TMPDIR.            | open('a', 'w')                                                |
        | readPaths             |                | read-only |                   | Use a path relative       | open('{outside}/key')                                         |
        | network               |                | read-only |                   | as input or as a file.    | import socket; socket.create_connection(('127.0.0.1', {tcp})) |
        | protectPaths          |                | writable  |                   | Leave it alone.           | open('.envrc', 'w')                                           |
        | writePaths            |                | writable  | writePaths: [out] | only to "$TMPDIR", "out". | open('a', 'w')                                                |

    Scenario: The same goes for a hint that a tool's words earned
      Given a read-only skill context
      And run_code is offered too
      When a model calls "run_code" with { code: "exit('connection refused')" }
      Then the tool report's error.hint contains "If it needs the network"
      And the tool report's error.hint lacks "network: true"
      When I run the python tool `exit('connection refused')`
      Then the result's error.hint contains "network: true"

  Rule: A model is not left to try in vain

    Scenario Outline: A model is told how to ask for a package only if it could get one
      Given a read-only skill context with { <options> }
      And run_code is offered too
      When a model runs the python code `import no_such_module`
      Then the tool report's error.hint contains "<words>"

      Examples:
        | options                  | words         |
        |                          | Do without it |
        | install: { allow: true } | PEP 723       |

    Scenario Outline: Where only the host can help, the model is told to stop trying
      Given a read-only skill context with { <options> }
      And these tools are offered:
        """
        - { name: stuck, code: pass, <fields> }
        """
      When a model calls "stuck" with {}
      Then the tool report has { error: { code: <code>, hint: "No change to the call will help. Do without it, or tell the user." } }

      Examples:
        | code         | options                                   | fields                         |
        | denied       |                                           | capabilities: { writes: true } |
        | denied       |                                           | root: "{skill}"                |
        | invalid-tool |                                           | entry: gone                    |
        | unavailable  | interpreters: { python: /nowhere/python } |                                |
