Feature: Loading a skill
  A skill is a folder with SKILL.md, or one YAML or JSON file. loadSkill turns it into instructions for a model and
  tools for an executor. Loading runs nothing and grants nothing.

  Rule: A skill's tools are its scripts and the inline tools that it declares

    Scenario: An Agent Skills folder
      Given the file "{skill}/SKILL.md":
        """
        ---
        name: skill
        description: Greets people
        license: MIT
        allowed-tools: Bash(git:*) Read
        metadata:
          author: example-org
        ---

        Call greet.
        """
      And the file "{skill}/scripts/greet.py":
        """
        '''Greet someone by name.'''
        import sys
        from words import HELLO
        print(HELLO, sys.argv[1])
        """
      And the file "{skill}/scripts/words.py" with "HELLO = 'Hello'"
      And a read-only skill context
      When loadSkill reads "{skill}"
      Then the loaded skill has { name: skill, description: Greets people, instructions: Call greet., root: "{skill}" }
      And the loaded skill's metadata is { license: MIT, allowed-tools: "Bash(git:*) Read", author: example-org }
      And loadSkill gives no warning
      And the loaded tools are "greet"
      And the loaded tool "greet" has { description: Greet someone by name., script: scripts/greet.py }
      When the loaded tool "greet" is called with { args: [Ada] }
      Then the call prints "Hello Ada"
      When the loaded tool "greet" is called with { args: [Ada], readPaths: [] }
      Then the call fails with "denied"

    Scenario: Both spellings of a skill file
      Given a writable skill context
      When loadSkill reads "features/samples/skills/text-tools.yaml"
      Then the loaded tools are "word_count, save"
      And the loaded tool "word_count" has { capabilities: { writes: false }, limits: { timeoutMs: 5000 }, entry: null }
      And the loaded tool "save" has { capabilities: { writes: true }, entry: run }
      When the loaded tool "word_count" is called with { input: { text: one two } }
      Then the call returns 2
      When the loaded tool "word_count" is called with { input: {} }
      Then the call fails with "invalid-input"
      When the loaded tool "save" is called with { input: { text: one two } }
      Then "words.txt" holds "one two"

    Scenario: Tools without a name are numbered
      Given a SKILL.md with the further fields `anonymous_tools: [{ code: pass }, { code: pass }, { name: inline_tool, code: pass }]`
      When loadSkill reads "{skill}"
      Then the loaded tools are "inline_tool_2, inline_tool_3, inline_tool"

    @slow
    Scenario: The manual's examples
      Then every example in "docs/skills.md" runs

  Rule: A skill can narrow what its tools may do, and never widen it

    Scenario: A declared capability reaches the kernel
      Given a SKILL.md with the further fields `writes: no\ninline_tools: [{ name: free, code: "open('a', 'w')", writes: yes }]`
      And the file "{skill}/scripts/bound.py" with "open('b', 'w')"
      And a writable skill context
      When loadSkill reads "{skill}"
      And the loaded tool "bound" is called with {}
      Then the call fails with "denied"
      When the loaded tool "free" is called with {}
      Then the sandbox holds only "a"

    Scenario Outline: Every way to declare a capability or a limit: <written>
      Given a SKILL.md with the further fields `network: false\nshared: &shared { writes: true }\ninline_tools:\n  - name: a\n    code: pass\n    <written>`
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has <fields>
      And loadSkill gives no warning

      Examples:
        | written                         | fields                                             |
        | Writes: "on"                    | { capabilities: { writes: true, network: false } } |
        | capabilities: [writes, network] | { capabilities: { writes: true, network: true } }  |
        | capability: writes              | { capabilities: { writes: true, network: false } } |
        | <<: *shared                     | { capabilities: { writes: true, network: false } } |
        | timeout: 0.5                    | { limits: { timeoutMs: 500 } }                     |
        | timeout: 2 min                  | { limits: { timeoutMs: 120000 } }                  |
        | limits: { max_processes: 4 }    | { limits: { maxProcesses: 4 } }                    |
        | language: JS                    | { language: javascript }                           |

    Scenario: A file cannot set its own root or widen a limit
      Given a SKILL.md with the further fields `inline_tools: [{ name: a, code: "import time; time.sleep(20)", root: /, timeout: 1e12 }]`
      And an executor with { limits: { timeoutMs: 200 } }
      And a read-only skill context
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { root: "{skill}" }
      And loadSkill gives the one warning `SKILL.md:4: "root" is ignored`
      When the loaded tool "a" is called with {}
      Then the call fails with "timeout"

  Rule: What cannot be understood is an error, with its file and line

    Scenario Outline: What is ambiguous is an error with file and line: <error>
      Given a SKILL.md with the further fields `inline_tools:\n  - name: a\n    code: pass\n    <written>`
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "{skill}/SKILL.md:<error>"

      Examples:
        | written                              | error                                                      |
        | wirtes: false                        | 7: Unknown field "wirtes". Did you mean "writes"?          |
        | read_only: true                      | 7: Unknown field "read_only". Did you mean "writes"?       |
        | permissions: none                    | 7: Unknown field "permissions". Did you mean "capabilities |
        | capability:\n      netwrok: false    | 8: Unknown capability "netwrok". Did you mean "network"?   |
        | capability: { gpu: true }            | 7: Unknown capability "gpu". There are "writes" and        |
        | writes: maybe                        | 7: "writes" must be true or false, not "maybe"             |
        | writes:                              | 7: "writes" must be true or false, not null                |
        | writes: no\n    capability: [writes] | 8: "writes" is given as both true and false                |
        | writes: no\n    writes: yes          | 8: The key "writes" is given twice                         |
        | capability: {}\n    capabilities: {} | 8: "capabilities" and "capability" are the same field      |
        | timeout: -1                          | 7: "timeout" must be a number of seconds above zero        |
        | timeout_ms: 500                      | 7: Unknown field "timeout_ms". Did you mean "timeout"?     |
        | limits: { memory: 5 }                | 7: Unknown limit "memory"                                  |
        | source: builtin                      | 7: Invalid tool. source: Unsupported source                |
        | language: ruby                       | 7: Invalid tool. language: Unsupported language            |
        | input_schema: { type: text }         | 7: Invalid tool. inputSchema: is not a valid JSON Schema   |
        | \n  - { name: a, code: pass }        | 8: Two tools are named "a"                                 |
        | \n  - { name: b }                    | 8: Invalid tool. code: a tool needs non-empty code         |
        | \n  - { script: gone.py }            | 8: The script "gone.py" does not exist                     |
        | \n  - { script: ../outside/x.py }    | 8: Invalid tool. script: must be a file inside root        |
        | \ninline_tool: []                    | 8: Unknown field "inline_tool". Did you mean "inline_tools |
        | \ntools: [{ code: pass }]            | 8: Unknown field "tools". Did you mean "inline_tools"?     |

    Scenario Outline: What is no skill at all: <error>
      Given the file "{skill}/<file>" with "<text>"
      When loadSkill reads "{skill}/<path>"
      Then it throws "<code>" and says "<error>"

      Examples:
        | file      | text    | path      | code         | error                                 |
        | README.md | Hello   |           | not-found    | This folder has no SKILL.md           |
        | README.md | Hello   | gone      | not-found    | No such file or folder                |
        | SKILL.md  | # Title |           | invalid-file | SKILL.md:1: The front matter is missi |
        | SKILL.md  | ---     |           | invalid-file | SKILL.md:1: The front matter never en |
        | a.yaml    |         | a.yaml    | invalid-file | a.yaml:1: Expected the fields         |
        | a.json    | {[      | a.json    | invalid-file | a.json:1: Invalid YAML or JSON        |
        | notes.txt | Hello   | notes.txt | invalid-file | This is not a skill                   |

    @slow
    Scenario: No slip of the finger drops a capability
      Then no one-letter slip in a capability or its key loads without that capability

    @slow
    Scenario: A damaged file never gives a bare error
      Then a sample skill with any piece cut out or put in either loads or is refused with its line

  Rule: A skill has a digest, by which a host can tell that it changed

    Scenario: The digest follows a skill's files, and not its place
      Given a SKILL.md beside these files:
        | scripts/helper.py | X = 1 |
      When loadSkill reads "{skill}"
      Then a copy of the skill has another sha256 once "scripts/helper.py" is written
      And a copy of the skill has another sha256 once "references/new.md" is written
      And a copy of the skill has the same sha256 once "scripts/__pycache__/helper.pyc" is written
