@every-backend @needs-bash
Feature: Bash tools
  A Bash tool is a shell script. It takes arguments, stdin and variables, and answers with its output and its exit
  status, under the same guards and limits as any other tool.

  Background:
    Given a writable skill context

  Rule: A script gets its arguments, its streams and the host's choice of interpreters

    @slow
    Scenario: Arguments and variables stay text, and the standard streams can be opened by name
      Given a bash tool:
        """
        echo oops > /dev/stderr
        cat /dev/stdin "$TOOL_INPUT" <(echo " $1 $MODE")
        touch made && chmod +x made
        """
      And the call has { input: [1], stdin: "piped ", args: ["$(exit 9) 'a'"], env: { MODE: "`x`", odd.name: y } }
      When I execute the inline tool
      Then the call prints "piped [1] $(exit 9) 'a' `x`"
      And the result's stderr is "oops\n"
      And the changes are "added made"

    @slow
    Scenario: The chosen Python and Node come first on PATH
      When I run the bash tool `python3 -c 'import sys; print(sys.executable)'; node -p process.execPath`
      And I ask the executor for a diagnosis
      Then the result's stdout is "{python}\n{node}\n"

  Rule: The call ends when the script does, with the script's status

    Scenario: A failure has its status and its true line
      Given the tool is { language: bash, code: "true\n\nno-such-program" }
      When I execute the inline tool
      Then the call fails with "exit" and says "tool.sh: line 3: no-such-program"
      And the result's exitCode is 127

    Scenario: A background child that keeps stdout open does not hold the call up
      When I run the bash tool `sleep 300 & echo started`
      Then the call prints "started"
      And no process runs "sleep 300"

  Rule: A script runs as it was meant, or is refused before it starts

    Scenario Outline: A script reads alike however it was saved
      Given the file "{skill}/main.<extension>":
        """
        <comment> a comment
        <code>
        """
      And "{skill}/main.<extension>" is saved <form>
      And the tool is { root: "{skill}", script: "main.<extension>" }
      And the call has { readPaths: ["{skill}"] }
      When I execute the inline tool
      Then the call prints "é"

      Examples:
        | extension | form                | comment | code             |
        | sh        | with a BOM and CRLF | #       | echo é           |
        | py        | with a BOM and CRLF | #       | print("é")       |
        | py        | as UTF-16           | #       | print("é")       |
        | js        | as UTF-16           | //      | console.log("é") |

    Scenario Outline: Arguments that the kernel would not pass on are refused
      Given a bash tool `echo $# ${#1}`
      And the call has <count> arguments of <size> characters
      When I execute the inline tool
      Then <outcome>

      Examples:
        | count | size   | outcome                                                |
        | 8     | 119999 | the call prints "8 119999"                             |
        | 1     | 200000 | the call fails with "invalid-input" and says "args[0]" |
        | 30    | 100000 | the call fails with "invalid-input" and says "in all"  |
