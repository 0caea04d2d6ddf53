Feature: Searching a folder for skills
  loadSkills finds every skill below a folder, such as a checkout of a collection. It returns those that load, and a
  problem for each that does not.

  Rule: Each skill is found once, and other files are passed over

    Scenario: A folder of skills, among other files
      Given small skills in "{skill}" at ".curated/one, two, two/nested, node_modules/three"
      And the file "{skill}/four.yaml" with "{ name: four, description: A, inline_tools: [] }"
      And the file "{skill}/two.suite.yaml" with "{ skill: ./two, cases: [] }"
      And the file "{skill}/package.json" with "{}"
      And the link "{skill}/again" to "two"
      When loadSkills searches "{skill}"
      Then the skills found are "one, four, two"
      And the search's problems is []

    Scenario: Two skills of one name both load
      Given small skills in "{skill}" at "mine/pdf, theirs/pdf"
      When loadSkills searches "{skill}"
      Then the skills found are "pdf, pdf"
      And the search's skills.1.warnings contains "has the same name"

  Rule: Installers link skills into a folder, so a link to a skill is followed

    Scenario: Linked skills load, each once
      Given small skills in "{outside}" at "pdf, set/a, set/b, sheet"
      And small skills in "{skill}" at "node_modules/kit, own"
      And someone runs `mv {outside}/sheet {outside}/sheet-1.2`
      And the link "{skill}/1-pdf" to "{outside}/pdf"
      And the link "{skill}/2-pdf" to "1-pdf"
      And the link "{skill}/kit" to "node_modules/kit"
      And the link "{skill}/set" to "{outside}/set"
      And the link "{skill}/sheet" to "{outside}/sheet-1.2"
      When loadSkills searches "{skill}"
      Then the skills found are "pdf, kit, own, a, b, sheet"
      And the search has { problems: [] }
      And the search's skills.0.root is "{outside}/pdf"
      And the search's skills.5.warnings is []

    @slow
    Scenario: The command checks and serves linked skills
      Given small skills in "{outside}" at "pdf"
      And the file "{outside}/pdf/scripts/hello.py" with "print('hello', end='')"
      And the link "{skill}/pdf" to "{outside}/pdf"
      And the link "{skill}/again" to "{outside}/pdf"
      When the shell runs `inline-tool validate {skill}`
      Then the shell's stdout holds `1 valid skill, 0 warnings, 0 errors`
      Given an MCP client starts `inline-tool mcp {skill} {outside}/pdf --dir {sandbox}`
      When the MCP client calls "hello" with {}
      Then the tool report has { success: true, stdout: hello }

    Scenario: A link out starts no search, and opens no folder that is not a skill's
      Given small skills in "{outside}" at "deep/down/other"
      And the file "{outside}/tools.yaml" with "inline_tools: []"
      And the link "{skill}/all" to "{outside}"
      And the link "{skill}/tools.yaml" to "{outside}/tools.yaml"
      When loadSkills searches "{skill}"
      Then the skills found are ""
      And loadSkills reports:
        | {skill}/all        | to no skill's folder |
        | {skill}/tools.yaml | to no skill's folder |

  Rule: A bad skill is reported, and only a bad folder throws

    Scenario: One bad skill does not stop the others
      Given small skills in "{skill}" at "a, z, deep/1/2/3/4/5/6/7/lost"
      And the file "{skill}/bad/SKILL.md" with "No front matter"
      And the file "{skill}/broken.yaml" with "name: [unclosed"
      And the link "{skill}/loop" to "."
      And the link "{skill}/out" to "{outside}/gone"
      When loadSkills searches "{skill}"
      Then the skills found are "a, z"
      And loadSkills reports:
        | {skill}/bad                     | SKILL.md:1: The front matter is missing |
        | {skill}/broken.yaml             | broken.yaml:1: Invalid YAML             |
        | {skill}/deep/1/2/3/4/5/6/7/lost | over the limit of 8 levels              |
        | {skill}/loop                    | This link is a loop                     |
        | {skill}/out                     | This link leads nowhere                 |

    Scenario: A missing folder is the host's mistake
      When loadSkills searches "{skill}/gone"
      Then it throws "not-found" and says "No such file or folder"
