Feature: Loading a skill that nobody has checked
  The loader runs in the host, outside any sandbox, and a skill may come from anyone. So it reads only inside the
  skill's folder, and bounds the time and memory that a skill can cost.

  Rule: The loader reads only plain files inside the skill's folder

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
      Then it throws "invalid-file" and says "SKILL.md:4: The script "link.py" leads out of the skill's folder"

    Scenario: SKILL.md cannot be a link out, but the path that the host gives may be a link
      Given small skills in "{outside}" at "other"
      And the link "{skill}/SKILL.md" to "{outside}/other/SKILL.md"
      And the link "shortcut" to "{outside}/other"
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "This link leads out of the skill's folder"
      When loadSkill reads "{sandbox}/shortcut"
      Then the loaded skill has { root: "{outside}/other" }

    Scenario: The loader waits on no FIFO
      Given someone runs `mkfifo {skill}/SKILL.md`
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "This is not a regular file"

  Rule: What is too large is refused, with the limit that it passed

    Scenario Outline: A skill past a limit is refused: <what>
      Given a skill that holds <what>
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says "<error>"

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
