Feature: Skills as people write and save them
  Skills pass through editors, chats and other programs, and few keep to the letter of the specification. What has one
  meaning loads like the clean file, with a warning where it breaks the specification.

  Rule: How a file was saved makes no difference

    Scenario Outline: <file> saved <form>
      Then the sample skill's <file>, saved as "<name>" <form>, loads like the clean file
      And loadSkill gives <warning>

      Examples:
        | file       | name       | form                       | warning                                    |
        | SKILL.md   | skill.md   | unchanged                  | the one warning `names this file SKILL.md` |
        | SKILL.md   | SKILL.md   | with a BOM                 | the one warning `read as UTF-8 with a BOM` |
        | SKILL.md   | SKILL.md   | with CRLF                  | no warning                                 |
        | SKILL.md   | SKILL.md   | with CR                    | no warning                                 |
        | SKILL.md   | SKILL.md   | as UTF-16                  | the one warning `read as UTF-16`           |
        | SKILL.md   | SKILL.md   | as big-endian UTF-16       | the one warning `read as UTF-16`           |
        | SKILL.md   | SKILL.md   | as UTF-16 without a BOM    | the one warning `read as UTF-16`           |
        | SKILL.md   | SKILL.md   | as UTF-32                  | the one warning `read as UTF-32`           |
        | SKILL.md   | SKILL.md   | as Windows-1252            | the one warning `read as Windows-1252`     |
        | SKILL.md   | SKILL.md   | with blank lines on top    | the one warning `start on the first line`  |
        | SKILL.md   | SKILL.md   | in a Markdown fence        | the one warning `start on the first line`  |
        | SKILL.md   | SKILL.md   | with spaces after each --- | no warning                                 |
        | SKILL.md   | SKILL.md   | with yes and no            | no warning                                 |
        | tools.yaml | tools.YML  | with camelCase keys        | no warning                                 |
        | tools.yaml | tools.yaml | as UTF-16                  | no warning                                 |
        | tools.yaml | tools.yaml | in a Markdown fence        | no warning                                 |
        | tools.json | tools.json | with a BOM                 | no warning                                 |
        | tools.json | tools.json | as UTF-16                  | no warning                                 |
        | tools.json | tools.json | with a comment             | no warning                                 |

  Rule: A description needs no quotes

    Scenario Outline: A description that lacks its quotes: <written>
      Given a SKILL.md beside these files:
        | SKILL.md     | ---\nname: skill\ndescription: <written>\nwrites: no\n--- |
        | scripts/a.py | print(1)                                                  |
      When loadSkill reads "{skill}"
      Then the loaded skill has { description: '<read>' }
      And the loaded tool "a" has { capabilities: { writes: false } }
      And loadSkill gives the one warning `SKILL.md:3: The description is not valid`

      Examples:
        | written                        | read                        |
        | Use when: the user asks        | Use when: the user asks     |
        | Makes PDFs.\n  Use when: asked | Makes PDFs. Use when: asked |
        | "Fast" PDFs, C:\ too           | "Fast" PDFs, C:\ too        |
        | "Say "hello" twice"            | Say "hello" twice           |
        | *Very* fast                    | *Very* fast                 |
        | @mentions and more             | @mentions and more          |
        | [TODO: say what it does]       | TODO: say what it does      |

    Scenario: Mending a description leaves code and line numbers alone
      Given the file "{skill}/a.yaml":
        """
        name: a
        description: One: two
          and three
        inline_tools:
          - name: a
            description: Four: five
            code: |
              description: str = "a: b"
            root: /
        """
      When loadSkill reads "{skill}/a.yaml"
      Then the loaded tool "a" has { description: "Four: five", code: "description: str = \"a: b\"\n" }
      And the loaded skill's warnings.length is 3
      And the loaded skill's warnings.0 contains "a.yaml:2: "
      And the loaded skill's warnings.1 contains "a.yaml:6: "
      And the loaded skill's warnings.2 contains "a.yaml:9: "

  Rule: What YAML reads otherwise than its author meant is read as meant, or gets a warning

    Scenario Outline: A description that parses as something else: <written>
      Given a SKILL.md beside these files:
        | SKILL.md | ---\nname: skill\ndescription: <written>\n--- |
      When loadSkill reads "{skill}"
      Then the loaded skill has { description: '<read>' }
      And loadSkill gives <warning>

      Examples:
        | written                     | read                    | warning                                               |
        | Posts to #general daily     | Posts to #general daily | the one warning `SKILL.md:3: Other programs take "#"` |
        | Posts\n  to #general        | Posts to #general       | the one warning `Other programs take "#"`             |
        | #1 for PDFs                 | #1 for PDFs             | the one warning `Other programs take "#"`             |
        | Counts the # of rows        | Counts the              | the one warning `The description ends at "#"`         |
        | "Counts rows" # and columns | Counts rows             | no warning                                            |
        | Formats C# code             | Formats C# code         | no warning                                            |
        | !important rules for CSS    | !important rules for CSS | the one warning `Other programs drop "!important"`   |
        | \n  - Reads\n  - Writes     | Reads, Writes           | the one warning `is not valid as text`                |
        | \n  Use when: asked         | Use when: asked         | the one warning `is not valid as text`                |
        | 1.10                        | 1.10                    | no warning                                            |
        | True                        | True                    | no warning                                            |
        | >\n  Reads\n  writes: no    | Reads writes: no        | the one warning `"writes" is indented`                |
        | One\ndescription: Two       | Two                     | the one warning `SKILL.md:4: The key "description"`   |

    Scenario: A Windows path in double quotes
      Given a SKILL.md beside these files:
        | SKILL.md | ---\nname: skill\ndescription: "Cleans C:\\temp"\n--- |
      When loadSkill reads "{skill}"
      Then loadSkill gives the one warning `Put it in single quotes`

    Scenario: Versions and hints stay as they were typed, and a schema keeps its numbers
      Given a SKILL.md with the further fields `version: 1.10\nargument-hint: [file]\nweight: 0.50\nmetadata: { build: 007, stars: 5 }\ninline_tools: [{ name: a, code: pass, input_schema: { default: { version: 1.0 } } }]`
      When loadSkill reads "{skill}"
      Then the loaded skill's metadata is { version: "1.10", argument-hint: "[file]", weight: 0.5, build: "007", stars: 5 }
      And the loaded tool "a" has { inputSchema: { default: { version: 1 } } }
      And loadSkill gives no warning

    Scenario: A tool's description is read in the same way
      Given a SKILL.md with the further fields `inline_tools:\n  - name: a\n    description: Closes #12\n    code: pass # nothing`
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { description: "Closes #12", code: pass }
      And loadSkill gives the one warning `SKILL.md:6: Other programs take "#"`

    Scenario: A capability that is given twice stays an error
      Given a SKILL.md with the further fields `writes: no\nwrites: yes`
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "SKILL.md:5: The key "writes" is given twice"

  Rule: A breach of the specification that leaves the meaning clear is a warning

    Scenario Outline: Other breaches of the specification: <warning>
      Given a SKILL.md beside these files:
        | SKILL.md | ---\n<fields>\n--- |
      When loadSkill reads "{skill}"
      Then the loaded skill has { name: <name> }
      And loadSkill gives the one warning `<warning>`

      Examples:
        | fields                                                | name     | warning                        |
        | description: A                                        | skill    | The name is missing            |
        | name: skill                                           | skill    | The description is missing     |
        | name: My Skill\ndescription: A                        | My Skill | should be lowercase            |
        | name: other\ndescription: A                           | other    | should match its folder        |
        | name: skill\ndescription: A\nargument-hint: [a] [b]   | skill    | The argument-hint is not valid |
        | name: skill\ndescription: A\nmetadata: { writes: no } | skill    | has no effect under "metadata" |

    Scenario: A description over the length limit is kept whole
      Given a SKILL.md beside these files:
        | SKILL.md | ---\nname: skill\ndescription: {1,100 × x}\n--- |
      When loadSkill reads "{skill}"
      Then loadSkill gives the one warning `SKILL.md:3: The description has 1100 characters; the specification allows 1024`
      And the loaded skill's description.length is 1100

    Scenario: Other programs' fields are kept as metadata
      Given a SKILL.md with the further fields `capabilities: [summaries, charts]\nmodel: fast\ntools: Read, Grep\n__proto__: { a: 1 }`
      When loadSkill reads "{skill}"
      Then the loaded skill's metadata is { capabilities: [summaries, charts], model: fast, tools: "Read, Grep", __proto__: { a: 1 } }
      And loadSkill gives no warning

  Rule: A slip that could hide a capability is an error

    Scenario: A field that is indented too far does not vanish into the description
      Given a SKILL.md with the further fields `  writes: false`
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "SKILL.md:3: Invalid YAML"

    Scenario: A no-break space is named, since nobody can see it
      # The space before the closing brace is a no-break space.
      Given a SKILL.md with the further fields `capability:\n{2 ×  }writes: false`
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "SKILL.md:5: Invalid YAML: this line has a no-break space"
