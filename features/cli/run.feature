Feature: inline-tool run
  The command runs one script, or one tool of a skill, in the sandbox, with no program to write. The shell of these
  scenarios works in the sandbox directory. In what it prints, "␛" stands for the escape character and "…" for any
  text.

  Rule: A run prints what the tool printed, then what it changed

    @slow
    Scenario: A script's output, then its changes
      Given the file "{skill}/a.py" with "import sys; open('out.txt', 'w').write(sys.argv[2]); print(sys.argv[1:], end='')"
      When the shell runs `inline-tool run {skill}/a.py --write -- --json 'a b'`
      Then the shell's status is 0
      And the shell's stdout holds `['--json', 'a b']\n1 change, kept:\n  added    out.txt\nTo undo: inline-tool revert`
      And the shell's stdout lacks `␛`
      And "out.txt" holds "a b"

    @slow
    Scenario: A skill's tool, with input, in another directory, as JSON
      Given the file "{skill}/tools.yaml":
        """
        inline_tools:
          - { name: other, code: pass }
          - name: save
            code: |
              print("noise")
              return open("a.txt", "w").write(input_data["text"])
        """
      When the shell runs `inline-tool run {skill}/tools.yaml save --input '{"text": "hi"}' --dir sub --write --json`
      Then the shell's JSON has { success: true, value: 2, stdout: "noise\n", committed: true, changes: [{ path: a.txt }] }
      And "sub/a.txt" holds "hi"
      When the shell runs `inline-tool run {skill}/tools.yaml sav`
      Then the shell's status is 2
      And the shell's stderr holds `has no tool "sav". It has: other, save.`

    @slow
    Scenario: A pipe goes in and comes out unchanged
      Given the file "{skill}/a.mjs" with "import fs from 'fs'; process.stdout.write(fs.readFileSync(0, 'utf8').toUpperCase())"
      When the shell runs `printf 'a\033b' | inline-tool run {skill}/a.mjs`
      Then the shell's stdout is `A␛B`
      When a program that never closes its end of stdin runs `inline-tool run {skill}/a.mjs`
      Then the shell's status is 0

    @slow
    Scenario: A reader that leaves early breaks nothing
      Given the file "{skill}/a.py" with "print('line\n' * 100000); open('a', 'w')"
      When the shell runs `inline-tool run {skill}/a.py --write | head -n 1`
      Then the shell's stderr is ``
      And the sandbox holds only "a"

  Rule: A tool gets no writes, network or secrets that the caller did not grant

    @slow
    Scenario: Without --write the kernel refuses, and the hint names the option
      Given the file "{skill}/a.py" with "open('out.txt', 'w')"
      When the shell runs `inline-tool run {skill}/a.py`
      Then the shell's status is 1
      And the shell's stderr holds `add --write`
      And the sandbox holds only ""

    @slow
    Scenario: The network is off without --network
      Given a loopback listener for the command at the port "{port}"
      And the file "{skill}/a.py" with "import socket, sys; print(socket.create_connection(('127.0.0.1', sys.argv[1])).recv(5))"
      When the shell runs `inline-tool run {skill}/a.py -- {port}`
      Then the shell's status is 1
      When the shell runs `inline-tool run {skill}/a.py --network -- {port}`
      Then the shell's stdout is `b'hello'\n`

    @slow
    Scenario: A script that lies in the home folder cannot read the rest of it
      Given the file "{outside}/key" with "secret"
      And the file "{outside}/a.py" with "import sys; print(open(sys.argv[1]).read())"
      When the shell runs `inline-tool run {outside}/a.py -- {outside}/key`
      Then the shell's stdout is `secret\n`
      When the shell runs `HOME={outside} inline-tool run {outside}/a.py --json -- {outside}/key`
      Then the shell's JSON has { error: { code: denied }, stdout: "" }

  Rule: The exit status tells a failed tool from a wrong call and from an unfit machine

    @slow
    Scenario Outline: Exit status <status>: <words>
      Given the file "a.py" with "import time; time.sleep(20)"
      When the shell runs `inline-tool <words>`
      Then the shell's status is <status>
      And the shell's stderr holds `<message>`

      Examples:
        | words                          | status | message                     |
        | run a.py --timeout 0.2         | 1      | raise --timeout             |
        | run a.py --timeout soon        | 2      | Give a number of seconds    |
        | run a.py --wirte               | 2      | Did you mean --write?       |
        | run a.py --input {a:1}         | 2      | --input is not JSON         |
        | run a.py file.csv              | 2      | arguments go after "--"     |
        | run gone.py                    | 2      | No such file or folder      |
        | run a.py --python /nowhere/bin | 3      | give its path with --python |

    Scenario: With --json a wrong call is JSON too
      When the shell runs `inline-tool run gone.py --json`
      Then the shell's JSON has { success: false, error: { code: not-found } }

  Rule: Hints speak of the command's options, and change nothing that a tool said

    @slow
    Scenario Outline: A tool's own text and its paths are shown as they are
      Given the file "{skill}/a.py" with "<code>"
      When the shell runs `inline-tool run {skill}/a.py`
      Then the shell's stderr holds `<line>`

      Examples:
        | code                                       | line                                                  |
        | raise ValueError('raise limits.timeoutMs') | error: ValueError: raise limits.timeoutMs (exception) |
        | exit('wait, or raise limits.retries')      | code 1: wait, or raise limits.retries (exit)          |
        | open('saved as sandboxDir', 'w')           | error: Write to "saved as sandboxDir" denied          |

    @slow
    Scenario: So is a path in a wrong call
      When the shell runs `inline-tool run 'saved as sandboxDir.py'`
      Then the shell's stderr holds `saved as sandboxDir.py`
      And the shell's stderr lacks `--dir`
      Given the file "a.py" with "pass"
      When the shell runs `inline-tool run a.py --dir a.py`
      Then the shell's stderr holds `hint: On the command line, set sandboxDir with --dir.`

    @slow
    Scenario: A hint names no option that the command lacks
      Given the file "{skill}/a.py" with "bytearray(1 << 40)"
      When the shell runs `inline-tool run {skill}/a.py`
      Then the shell's stderr holds `hint: Work on the data in pieces.\n`

  Rule: The help and the manual teach by example

    @slow
    Scenario: Help comes with examples
      When the shell runs `inline-tool --help`
      Then the shell's status is 0
      And the help of each command that the shell's stdout lists shows examples

    @slow
    Scenario: The manual's examples
      Then every example in "docs/cli.md" runs
