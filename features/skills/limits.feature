Feature: Limits, links and folders of skills

  Scenario Outline: A skill past a limit is refused: <what>
    Given a skill that holds <what>
    When loadSkill reads "{skill}"
    Then the loader throws "invalid-file" with `<error>`

    Examples:
      | what                       | error                                  |
      | a file of 2 MiB            | over the limit of 1 MiB                |
      | aliases that multiply      | expanded, the data is over the limit   |
      | merge keys that multiply   | expanded, the data is over the limit   |
      | 1,001 aliases              | over the limit of 1000 aliases         |
      | an alias inside its anchor | SKILL.md:4: The alias *a lies inside   |
      | 100,000 open brackets      | over the limit of 64 levels            |
      | 60,000 list items          | over the limit of 100000 tokens        |
      | 17 levels of folders       | over the limit of 16 levels of folders |
      | an asset of 300 MiB        | over the limit of 256 MiB              |

  Scenario: A script that is too large to run is left out
    Given a skill that holds a script of 5 MiB
    When loadSkill reads "{skill}"
    Then the loaded tools are ""
    And loadSkill gives the one warning `over the limit of 4 MiB`

  Scenario Outline: A link is followed only inside the skill: <target>
    Given a SKILL.md beside these files:
      | lib/inside.py  | print(1) |
      | scripts/own.py | print(1) |
    And the file "{outside}/secret.py" with "print(1)"
    And the link "{skill}/scripts/link.py" to "<target>"
    When loadSkill reads "{skill}"
    Then the loaded tools are "<tools>"
    And loadSkill gives <warning>

    Examples:
      | target              | tools     | warning                                           |
      | ../lib/inside.py    | link, own | no warning                                        |
      | {outside}/secret.py | own       | the one warning `link.py: This link leads out of` |
      | link.py             | own       | the one warning `link.py: This link is a loop`    |
      | ..                  | own       | the one warning `link.py: This link is a loop`    |
      | gone.py             | own       | the one warning `This link leads nowhere`         |

  Scenario: A declared script cannot be a link out
    Given a SKILL.md with the further fields `inline_tools: [{ script: link.py }]`
    And the file "{outside}/secret.py" with "print(1)"
    And the link "{skill}/link.py" to "{outside}/secret.py"
    When loadSkill reads "{skill}"
    Then the loader throws "invalid-file" with `SKILL.md:4: The script "link.py" leads out of the skill's folder`

  Scenario: SKILL.md cannot be a link out, but the path that the host gives may be a link
    Given small skills in "{outside}" at "other"
    And the link "{skill}/SKILL.md" to "{outside}/other/SKILL.md"
    And the link "shortcut" to "{outside}/other"
    When loadSkill reads "{skill}"
    Then the loader throws "invalid-file" with `This link leads out of the skill's folder`
    When loadSkill reads "{sandbox}/shortcut"
    Then the loaded skill has { root: "{outside}/other" }

  Scenario: The loader waits on no FIFO
    Given a FIFO where the skill file "{skill}/SKILL.md" should be
    When loadSkill reads "{skill}"
    Then the loader throws "invalid-file" with `This is not a regular file`

  Scenario: A folder of skills, among other files
    Given small skills in "{skill}" at ".curated/one, two, two/nested, node_modules/three"
    And the file "{skill}/four.yaml" with "{ name: four, description: A, inline_tools: [] }"
    And the file "{skill}/two.suite.yaml" with "{ skill: ./two, cases: [] }"
    And the file "{skill}/package.json" with "{}"
    And the link "{skill}/again" to "two"
    When loadSkills searches "{skill}"
    Then loadSkills finds "one, four, two"
    And loadSkills reports nothing

  Scenario: One bad skill does not stop the others
    Given small skills in "{skill}" at "a, z, deep/1/2/3/4/5/6/7/lost"
    And small skills in "{outside}" at "other"
    And the file "{skill}/bad/SKILL.md" with "No front matter"
    And the file "{skill}/broken.yaml" with "name: [unclosed"
    And the link "{skill}/loop" to "."
    And the link "{skill}/out" to "{outside}/other"
    When loadSkills searches "{skill}"
    Then loadSkills finds "a, z"
    And loadSkills reports:
      | {skill}/bad                     | SKILL.md:1: The front matter is missing |
      | {skill}/broken.yaml             | broken.yaml:1: Invalid YAML             |
      | {skill}/deep/1/2/3/4/5/6/7/lost | over the limit of 8 levels              |
      | {skill}/loop                    | This link is a loop                     |
      | {skill}/out                     | This link leads out of                  |

  Scenario: Two skills of one name both load
    Given small skills in "{skill}" at "mine/pdf, theirs/pdf"
    When loadSkills searches "{skill}"
    Then loadSkills finds "pdf, pdf"
    And the last skill that loadSkills found warns "has the same name"

  Scenario: A missing folder is the host's mistake
    When loadSkills searches "{skill}/gone"
    Then the loader throws "not-found" with `No such file or folder`
