@every-backend @needs-bash
Feature: Bash tools

  Background:
    Given a writable skill context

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

  Scenario Outline: Arguments that the kernel would not pass on are refused
    Given a bash tool `echo $# ${#1}`
    And <count> arguments of <size> characters
    When I execute the inline tool
    Then <outcome>

    Examples:
      | count | size   | outcome                                                |
      | 8     | 119999 | the call prints "8 119999"                             |
      | 1     | 200000 | the call fails with "invalid-input" and says "args[0]" |
      | 30    | 100000 | the call fails with "invalid-input" and says "in all"  |

  Scenario: A failure has its status and its true line
    Given the tool is { language: bash, code: "true\n\nno-such-program" }
    When I execute the inline tool
    Then the call fails with "exit" and says "tool.sh: line 3: no-such-program"
    And the result's exitCode is 127

  Scenario: A background child that keeps stdout open does not hold the call up
    When I run the bash tool `sleep 300 & echo started`
    Then the call prints "started"
    And no process runs "sleep 300"

  Scenario: The chosen Python and Node come first on PATH
    When I run the bash tool `python3 -c 'import sys; print(sys.executable)'; node -p process.execPath`
    Then it prints the interpreters that diagnose() names

  Scenario Outline: A script reads alike however it was saved
    Given the file "{skill}/main.<extension>" saved as <encoding> with CRLF:
      """
      <comment> a comment
      <code>
      """
    And the tool is the skill's script "main.<extension>"
    When I execute the inline tool
    Then the call prints "é"

    Examples:
      | extension | encoding | comment | code             |
      | sh        | utf8     | #       | echo é           |
      | py        | utf8     | #       | print("é")       |
      | py        | utf16le  | #       | print("é")       |
      | js        | utf16le  | //      | console.log("é") |
