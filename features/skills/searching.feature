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

  Rule: A bad skill is reported, and only a bad folder throws

    Scenario: One bad skill does not stop the others
      Given small skills in "{skill}" at "a, z, deep/1/2/3/4/5/6/7/lost"
      And small skills in "{outside}" at "other"
      And the file "{skill}/bad/SKILL.md" with "No front matter"
      And the file "{skill}/broken.yaml" with "name: [unclosed"
      And the link "{skill}/loop" to "."
      And the link "{skill}/out" to "{outside}/other"
      When loadSkills searches "{skill}"
      Then the skills found are "a, z"
      And loadSkills reports:
        | {skill}/bad                     | SKILL.md:1: The front matter is missing |
        | {skill}/broken.yaml             | broken.yaml:1: Invalid YAML             |
        | {skill}/deep/1/2/3/4/5/6/7/lost | over the limit of 8 levels              |
        | {skill}/loop                    | This link is a loop                     |
        | {skill}/out                     | This link leads out of                  |

    Scenario: A missing folder is the host's mistake
      When loadSkills searches "{skill}/gone"
      Then it throws "not-found" and says "No such file or folder"
