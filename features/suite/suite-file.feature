Feature: The suite file
  A suite is a YAML file that names a skill and lists its cases. loadSuite reads it however an editor saved it, and
  refuses one that would not measure what its author meant, with every mistake and its line.

  Background:
    Given a skill to measure whose tool "save" is `pass`
    And the file "fixtures/plain/notes.txt" with "notes"

  Rule: A file is read as its author meant it

    Scenario Outline: An ordinary file reads the same however it was saved
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 3
        cases:
          - id: café
            tool: save
            prompt: |
              Save these words:
              crème brûlée
            input: { text: one two }
            fixture: ./fixtures/plain
            expect:
              - { type: exit_code, equals: 0 }
              - { type: file_content_matches, path: out/words.txt, pattern: '^one' }
              - { type: side_effect, writes_only: [out] }
        """
      Then the suite file reads the same when saved <how>

      Examples:
        | how                        |
        | with CRLF                  |
        | with a BOM                 |
        | as UTF-16                  |
        | as Windows-1252            |
        | as JSON with tabs          |
        | with comments and markers  |
        | with its numbers in quotes |
        | with Windows paths         |
        | with one glob for a list   |

    Scenario: Cases can share fields, paths start at the file, and text keeps its spelling
      Given the file "suites/s.yaml":
        """
        skill: ../text-tools
        timeout: 20s
        x-common: &common { tool: save, expect: { type: stdout, pattern: 4.20 } }
        cases:
          - { <<: *common, id: 007, args: [-n, 1.0, True], input: { id: 1.0 }, fixture: ../fixtures/plain }
          - { <<: *common, id: two, timeout: 0.5, fixture: }
        """
      When I load the suite file "suites/s.yaml"
      Then the suite has { cases: [{ id: '007' }, { id: two }] }
      And the suite's cases.0 is { id: '007', tool: save, args: [-n, '1.0', 'True'], input: { id: 1 }, fixture: '{sandbox}/fixtures/plain', timeoutMs: 20000, expect: [{ type: stdout, pattern: '4.20' }] }
      And the suite's cases.1 is { id: two, tool: save, timeoutMs: 500, expect: [{ type: stdout, pattern: '4.20' }] }

  Rule: A wrong file is refused before anything runs

    Scenario: Every mistake in its form is named, with its line
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 0
        repeat: 3
        cases:
          - id: a
            tool: save
            expect:
              - { type: file_exist, path: a }
              - { type: file_exists, path: ../a }
              - { type: file_valid, path: a, format: xml }
              - { type: stdout, pattern: '(' }
              - { type: stdout, pattern: '(?i)done' }
              - { type: json_schema, schema: { type: thing } }
              - { type: side_effect, writes_only: [../out] }
              - { type: side_effect }
              - { type: value }
              - { type: trace }
              - { type: exit_code, equals: 0, equal: 1 }
          - id: b
            tool: save
            expect: []
          - id: c
            expect: [{ type: exit_code, equals: 0 }]
          - tool: save
            input: .nan
            expect: [{ type: exit_code, equals: 0 }]
        """
      When I try to load the suite file "suite.yaml"
      Then the suite file is refused with these lines:
        """
        suite.yaml:2: repeats: must be at least 1
        suite.yaml:3: repeat: is not known here; the keys are …repeats
        suite.yaml:8: cases[0].expect[0].type: must be one of exit_code, file_exists
        suite.yaml:9: cases[0].expect[1].path: must be a relative path inside the workspace
        suite.yaml:10: cases[0].expect[2].format: must be json, jsonl
        suite.yaml:11: cases[0].expect[3].pattern: Invalid regular expression
        suite.yaml:12: cases[0].expect[4].pattern: …move the letters to "flags"
        suite.yaml:13: cases[0].expect[5].schema: is not a valid JSON Schema
        suite.yaml:14: cases[0].expect[6].writes_only: The glob "../out" leaves
        suite.yaml:15: cases[0].expect[7].writes_only: is missing
        suite.yaml:16: cases[0].expect[8].equals: must be given
        suite.yaml:17: cases[0].expect[9].called: name a tool
        suite.yaml:18: cases[0].expect[10].equal: is not known here
        suite.yaml:21: cases[1].expect: needs at least one assertion
        suite.yaml:22: cases[2]: needs a tool, or a prompt
        suite.yaml:24: cases[3].id: is missing
        suite.yaml:25: cases[3].input: must be JSON
        """

    Scenario: So is an assertion that would check less than it seems to
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        cases:
          - id: a
            tool: save
            expect:
              - { type: file_exists, path: '*.tmp', exists: false }
              - { type: file_exists, path: 'a.{tmp,bak}', exists: false }
              - { type: json_schema, schema: { type: object, requried: [a] } }
              - { type: json_schema, schema: { properties: { a: { anyOf: [{ items: { minimun: 1 } }] } } } }
              - { type: file_exists, path: '[id].js', exists: false }
              - { type: json_schema, schema: { x-note: a, properties: { odd: { const: { any: 1 }, format: email } } } }
        """
      When I try to load the suite file "suite.yaml"
      Then the suite file is refused with these lines:
        """
        suite.yaml:6: cases[0].expect[0].path: is one path, not a glob…side_effect
        suite.yaml:7: cases[0].expect[1].path: is one path, not a glob
        suite.yaml:8: cases[0].expect[2].schema: "requried" is no keyword
        suite.yaml:9: cases[0].expect[3].schema: "minimun" is no keyword
        """

    Scenario: So is an integer that would lose digits
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        cases:
          - id: a
            tool: save
            input: { ids: [1, 9007199254740993] }
            expect:
              - { type: value, equals: -1234567890123456789 }
              - { type: json_schema, schema: { const: 0x20000000000001 } }
          - id: 9007199254740993
            tool: save
            args: [9007199254740993]
            input: [9007199254740991, 6.02e23, '9007199254740993']
            expect: [{ type: value, equals: 1000000000000000000 }]
        """
      When I try to load the suite file "suite.yaml"
      Then the suite file is refused with these lines:
        """
        suite.yaml:5: cases[0].input: 9007199254740993 is beyond 2^53…quotes
        suite.yaml:7: cases[0].expect[0].equals: -1234567890123456789 is beyond 2^53
        suite.yaml:8: cases[0].expect[1].schema: 9007199254740993 is beyond 2^53
        """

    Scenario: So is everything that it points to in vain
      Given someone runs `mkdir leaky piped; ln -s ../fixtures leaky/up; mkfifo piped/p`
      And the file "suite.yaml":
        """
        skill: ./text-tools
        cases:
          - { id: a, tool: safe, expect: &ok [{ type: exit_code, equals: 0 }] }
          - { id: a, tool: save, expect: *ok }
          - { id: b, tool: save, fixture: nowhere, expect: *ok }
          - { id: c, tool: save, fixture: leaky, expect: *ok }
          - { id: d, tool: save, fixture: piped, expect: *ok }
          - { id: e, tool: save, fixture: fixtures/plain/notes.txt, expect: *ok }
        """
      When I try to load the suite file "suite.yaml"
      Then the suite file is refused with these lines:
        """
        suite.yaml:3: cases[0].tool: the skill has no tool "safe"; it has "save"
        suite.yaml:4: cases[1].id: "a" is also the id on line 3
        suite.yaml:5: cases[2].fixture: "nowhere" is not a folder
        suite.yaml:6: cases[3].fixture: …the link "up" leads outside
        suite.yaml:7: cases[4].fixture: …"p" is a FIFO
        suite.yaml:8: cases[5].fixture: …is not a folder
        """

    Scenario Outline: A file that is no suite at all
      Given someone runs `<making>`
      When I try to load the suite file "suite.yaml"
      Then it throws "<code>" and says "<words>"

      Examples:
        | making                                                                                               | code         | words                                |
        | true                                                                                                 | not-found    | suite.yaml: No such file             |
        | touch suite.yaml                                                                                     | invalid-file | suite.yaml:1: skill: is missing      |
        | echo '- a' > suite.yaml                                                                              | invalid-file | suite.yaml:1: A suite: must be a map |
        | printf 'skill: a\\ncases:\\n\\t- id: a' > suite.yaml                                                 | invalid-file | suite.yaml:3: …tab                   |
        | truncate -s 1G suite.yaml                                                                            | invalid-file | over the limit of 1 MiB              |
        | echo '{ skill: gone, cases: [{ id: a, tool: b, expect: { type: value, equals: 1 } }] }' > suite.yaml | invalid-file | suite.yaml:1: skill: …No such file   |
