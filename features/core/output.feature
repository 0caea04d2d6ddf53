@every-backend
Feature: Output
  What a tool prints comes back as stdout and stderr, and can be followed while the tool runs. Output past the limit is
  cut in the middle, and the call still succeeds.

  Background:
    Given a read-only skill context

  Rule: The host gets the output as it was written

    Scenario Outline: Output is kept as written
      When I run the python tool `import os, time; [(os.write(1, part), time.sleep(0.02)) for part in <parts>]`
      Then the result's stdout is <text>
      And the result's truncated is false

      Examples:
        | parts                                | text                       |
        | [b"a\r\x0a\x1b[31mb\r", b"\x0a\x0a"] | "a\r\x0a\e[31mb\r\x0a\x0a" |
        | [b"\xf0\x9f", b"\x98\x80"]           | "😀"                        |
        | [b"a\xff\xfeb"]                      | "a\uFFFD\uFFFDb"           |

    Scenario: onOutput gets text while the tool runs, and may throw
      Given a python tool:
        """
        import os, sys, time
        os.write(1, b"\xe4\xb8"); time.sleep(0.05); os.write(1, b"\xad")
        print("!", end="", file=sys.stderr)
        while host.heard() != {"stdout": "中", "stderr": "!"}: time.sleep(0.01)
        return "heard before the end"
        """
      And the call has an onOutput that throws, and a host function "heard" that returns what it got
      When I execute the inline tool
      Then the call returns heard before the end

  Rule: Output past the limit loses its middle

    Scenario: Head and tail are kept, with a marker that counts the rest
      Given a python tool `print("first"); print("log line\n" * 1_200_000, end=""); print("verdict: ok")`
      When I execute the inline tool
      Then the call succeeds
      And stdout has "first" at its head and "verdict: ok" at its tail, and accounts for 10800018 bytes within 1048576

    @slow
    Scenario: A tool that prints without end still times out
      Given a python tool `while True: print("x" * 10000)`
      And the call has { limits: { timeoutMs: 1000, maxOutputBytes: 1000 } }
      When I execute the inline tool
      Then the call fails with "timeout"
      And the result's truncated is true

    @slow
    Scenario: Any output is cut between characters, within the limit
      Then random text and bytes, printed in random pieces, are cut to random limits as specified
