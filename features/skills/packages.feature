Feature: The packages that a skill asks for
  Skills list their packages in the files of their own language. The loader reads those into each tool's dependencies,
  so that a host can see them and grant them. It installs nothing, and never guesses a package from an import.

  Rule: A tool asks for what is listed beside its script and above it, in its own language

    Scenario: Each language takes its own list, and Bash takes both
      Given a SKILL.md beside these files:
        | requirements.txt | tabulate>=0.9                                                                                    |
        | package.json     | { "dependencies": { "zod": "^4.1.0", "@scope/any": "" }, "devDependencies": { "vitest": "^3" } } |
        | scripts/a.py     | print(1)                                                                                         |
        | scripts/b.ts     | console.log(1)                                                                                   |
        | scripts/c.sh     | echo 1                                                                                           |
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { python: ["tabulate>=0.9"] } }
      And the loaded tool "b" has { dependencies: { node: ["zod@^4.1.0", "@scope/any"] } }
      And the loaded tool "c" has { dependencies: { python: ["tabulate>=0.9"], node: ["zod@^4.1.0", "@scope/any"] } }
      And loadSkill gives no warning
      And a copy of the skill has another sha256 once "requirements.txt" is written

    Scenario: Of two files that name a package, the nearer one decides
      Given a SKILL.md beside these files:
        | pyproject.toml               | [project]\ndependencies = ["PyYAML<6", "rich"] |
        | scripts/requirements.txt     | pyyaml>=6                                      |
        | scripts/pdf/requirements.txt | pypdf                                          |
        | examples/requirements.txt    | flask                                          |
        | scripts/a.py                 | print(1)                                       |
        | scripts/pdf/b.py             | print(1)                                       |
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { python: ["pyyaml>=6", rich] } }
      And the loaded tool "b" has { dependencies: { python: [pypdf, "pyyaml>=6", rich] } }

    Scenario: A PEP 723 block stands alone, even an empty one
      Given a SKILL.md beside these files:
        | requirements.txt | rich                                                      |
        | scripts/a.py     | # /// script\n# dependencies = ["pypdf"]\n# ///\nprint(1) |
        | scripts/b.py     | # /// script\n# dependencies = []\n# ///\nprint(1)        |
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { python: [pypdf] } }
      And the loaded tool "b" has { dependencies: null }

    Scenario: An import asks for nothing
      Given a SKILL.md beside these files:
        | requirements.txt | # None yet            |
        | scripts/a.py     | import yaml\nprint(1) |
      When loadSkill reads "{skill}"
      Then the loaded skill's tools is [{ name: a, language: python, script: scripts/a.py, root: "{skill}" }]

    Scenario: A lone file does not take the lists that lie beside it
      Given the file "{skill}/a.yaml" with "inline_tools: [{ name: a, code: pass }]"
      And the file "{skill}/requirements.txt" with "rich"
      When loadSkill reads "{skill}/a.yaml"
      Then the loaded tool "a" has { dependencies: null }

    Scenario: A package that the skill ships is used, and not asked for
      Given a SKILL.md beside these files:
        | package.json               | { "dependencies": { "mine": "file:../mine", "zod": "4" } } |
        | node_modules/mine/index.js | module.exports = 'shipped';                                |
        | scripts/a.cjs              | console.log(require('mine'));                              |
      And a read-only skill context
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { node: ["zod@4"] } }
      And loadSkill gives no warning
      When the loaded tool "a" is called with {}
      Then the call prints "shipped"

  Rule: requirements.txt is read as people write and save it

    Scenario Outline: Comments, hashes, markers and other files, saved <form>
      Given a SKILL.md beside these files:
        | scripts/a.py   | print(1)                                       |
        | lists/base.txt | rich\n--requirement=../requirements.txt\nrich |
      And the file "{skill}/requirements.txt":
        """
        # For the café's reports \
        pandas[excel] >= 2.0, <3   # tables

          pypdf==5.1.0 \
            --hash=sha256:0a1b \
            --hash sha256:2c3d
            # via nothing
        numpy<2; python_version < "3.10"
        numpy>=2 ; python_version >= "3.10"
        -r ./lists/base.txt
        """
      And "{skill}/requirements.txt" is saved <form>
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { python: ["pandas[excel] >= 2.0, <3", "pypdf==5.1.0", 'numpy<2; python_version < "3.10"', 'numpy>=2 ; python_version >= "3.10"', rich] } }
      And loadSkill gives no warning

      Examples:
        | form       |
        | with CRLF  |
        | with a BOM |
        | as UTF-16  |

  Rule: What cannot be installed by name is left out with a warning, and the skill still loads

    Scenario Outline: In a file: <warning>
      Given a SKILL.md beside these files:
        | requirements.txt | rich   |
        | scripts/a.sh     | echo 1 |
        | scripts/<file>   | <text> |
      And the file "{outside}/more.txt" with "secret"
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: { python: [rich] } }
      And loadSkill gives the one warning `<warning>`

      Examples:
        | file             | text                                                                      | warning                                            |
        | requirements.txt | \ngit+https://example.com/a.git#egg=a                                     | requirements.txt:2: "git+https://example.com/a.git |
        | requirements.txt | --index-url https://example.com                                           | The option "--index-url" is left out               |
        | requirements.txt | -e .                                                                      | The option "-e" is left out                        |
        | requirements.txt | -r {outside}/more.txt                                                     | more.txt" is no file of this skill                 |
        | requirements.txt | -r ../../outside/more.txt                                                 | "../../outside/more.txt" is no file of this skill  |
        | pyproject.toml   | [project                                                                  | pyproject.toml:1: This is not valid TOML           |
        | pyproject.toml   | [project]\ndependencies = "a"                                             | "dependencies" must be a list                      |
        | pyproject.toml   | [tool.poetry.dependencies]\na = "^1"                                      | Poetry's table is not read                         |
        | pyproject.toml   | [project]\ndependencies = ["A_b"]\n[tool.uv.sources]\na-b = { path = "." } | "A_b" has a source of its own                      |
        | package.json     | { "dependencies":                                                         | package.json: This is not valid JSON               |
        | package.json     | { "dependencies": ["a"] }                                                 | "dependencies" must map names to versions          |
        | package.json     | { "dependencies": { "a": "npm:b@1" } }                                    | "a@npm:b@1" is not a package's name                |
        | package.json     | { "dependencies": { "a": "workspace:*" } }                                | "a@workspace:*" is not a package's name            |

    Scenario: A PEP 723 block that cannot be read
      Given a SKILL.md beside these files:
        | scripts/a.py | # /// script\n# dependencies = [rich]\n# ///\nprint(1) |
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: null }
      And loadSkill gives the one warning `a.py: The PEP 723 block is not TOML`

    Scenario: A list is not read through a link out, nor from a FIFO
      Given a SKILL.md beside these files:
        | scripts/a.sh | echo 1 |
      And the file "{outside}/list.txt" with "secret"
      And the link "{skill}/requirements.txt" to "{outside}/list.txt"
      And someone runs `mkfifo {skill}/package.json`
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: null }
      And the loaded skill's warnings.0 contains "package.json: This is not a regular file"
      And the loaded skill's warnings.1 contains "requirements.txt: This link leads out"

    Scenario Outline: A list past a limit: <what>
      Given a skill that holds <what>
      And the file "{skill}/scripts/a.py" with "print(1)"
      When loadSkill reads "{skill}"
      Then the loaded skill's tools.0.dependencies.python.length is <kept>
      And the loaded skill's warnings.length is <warnings>
      And the loaded skill's warnings contains "<warning>"

      Examples:
        | what                             | kept | warnings | warning                         |
        | 501 requirements                 | 500  | 1        | over the limit of 500 packages  |
        | a chain of 101 lists             | 100  | 1        | over the limit of 100 files     |
        | a list of 2 MiB beside one of 1  | 1    | 1        | over the limit of 1 MiB         |
        | one requirement among 99 options | 1    | 21       | 79 more warnings about packages |

  Rule: A declared tool may add packages of its own

    Scenario Outline: dependencies: <written>
      Given a SKILL.md with the further fields `inline_tools:\n  - { name: a, code: x, language: <language>, dependencies: <written> }`
      And the file "{skill}/requirements.txt" with "rich"
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: <read> }
      And loadSkill gives <warning>

      Examples:
        | language | written                     | read                               | warning                                                |
        | python   | [pypdf, rich<14]            | { python: [pypdf, rich<14] }       | no warning                                             |
        | ts       | [zod@4]                     | { node: [zod@4] }                  | no warning                                             |
        | bash     | { python: [a], node: [b] }  | { python: [a, rich], node: [b] }   | no warning                                             |
        | bash     | [jq]                        | { python: [rich] }                 | the one warning `Write { python: [...], node: [...] }` |
        | python   | { node: [b] }               | { python: [rich] }                 | the one warning `"node" is left out`                   |
        | python   | 5                           | { python: [rich] }                 | the one warning `SKILL.md:5: "dependencies" is left`   |
        | python   | [./mine, b]                 | { python: [b, rich] }              | the one warning `SKILL.md:5: "./mine" is not a`        |
        | python   | [{ name: b }]               | { python: [rich] }                 | the one warning `is not a package's name`              |

    Scenario: At the top level the field is other programs', and often names skills
      Given a SKILL.md with the further fields `dependencies: [pdf]\ninline_tools: [{ name: a, code: pass }]`
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { dependencies: null }
      And loadSkill gives no warning
      Given a SKILL.md with the further fields `dependencies: { python: [pypdf] }\ninline_tools: [{ name: a, code: pass }]`
      When loadSkill reads "{skill}"
      Then loadSkill gives the one warning `SKILL.md:4: "dependencies" has no effect at the top level`
