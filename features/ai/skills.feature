Feature: Skills in a toolset
  A model gets each skill's name and description, and reads the rest when it needs it, so that many skills cost little
  context.

  Background:
    Given the file "{skill}/forms/SKILL.md":
      """
      ---
      name: forms
      description: Fills in forms
      ---
      Read references/fields.md, then run lib/fill.py.
      """
    And the file "{skill}/forms/references/fields.md" with "Name, then date."
    And the file "{skill}/forms/lib/helper.py" with "WORD = 'filled'"
    And the file "{skill}/forms/scripts/check.py" with "print('checked')"
    And the file "{skill}/forms/.env" with "KEY=1"
    And small skills in "{skill}" at "other"
    And the file "{outside}/private.md" with "private"
    And a read-only skill context

  Rule: A model reads a skill on demand

    Scenario Outline: Instructions and files, through <route>
      Given the skills in "{skill}" are offered
      And the model is reached through <route>
      When a model calls "read_skill" with { name: forms }
      Then the offered names are "check, read_skill"
      And the description of "read_skill" says "- forms: Fills in forms…- other: Small"
      And the description of "read_skill" does not say "fields.md"
      And the tool report has { value: { text: Read references…, files: [lib/helper.py, references/fields.md, scripts/check.py], tools: [{ name: check, script: scripts/check.py }] } }
      When a model calls "read_skill" with { name: forms, path: ./references/fields.md }
      Then the tool report is exactly { success: true, value: { text: "Name, then date." } }
      When a model calls "check" with {}
      Then the tool report has { stdout: "checked\n" }

      Examples:
        | route  |
        | Google |
        | MCP    |

    Scenario Outline: Nothing but the skill's own text is read: <input>
      Given the skills in "{skill}" are offered
      And someone runs `cd {skill}/forms; ln -s {outside}/private.md link.md; ln -s .env env.md; mkfifo pipe; head -c 99 /dev/zero > logo.bin`
      When a model calls "read_skill" with { <input> }
      Then the tool report has { success: false, error: { message: '…<words>…' }, value: <absent> }

      Examples:
        | input                                     | words                    |
        | name: form                                | The skills are…forms     |
        | name: forms, path: ../other/SKILL.md      | has no file              |
        | name: forms, path: "{outside}/private.md" | has no file              |
        | name: forms, path: link.md                | has no file              |
        | name: forms, path: .env                   | has no file              |
        | name: forms, path: env.md                 | has no file              |
        | name: forms, path: pipe                   | has no file              |
        | name: forms, path: logo.bin               | This is not a text file. |

    Scenario: Two skills' tools of one name are told apart
      Given the file "{skill}/other/scripts/check.py" with "print(2)"
      And the skills in "{skill}" are offered
      When I list the tools to a model
      Then the offered names are "forms_check, other_check, read_skill"
      And the description of "other_check" says "scripts/check.py of the skill other"

    Scenario: A long file comes in pages
      Given the file "{skill}/forms/long.md":
        """
        {30,000 × a}The end.
        """
      And the skills in "{skill}" are offered
      When a model calls "read_skill" with { name: forms, path: long.md }
      Then the tool report is well-formed text of 20 to 24 KiB
      And the tool report has { truncated: true, notices: ["…offset: 23552…"] }
      When a model calls "read_skill" with { name: forms, path: long.md, offset: 23552 }
      Then the tool report is exactly { success: true, value: { text: "{6,448 × a}The end.\n" } }

    Scenario: A skill that is one YAML file shows none of the files beside it
      Given the file "{outside}/tools.yaml" with "inline_tools: [{ name: one, code: return 1 }]"
      And the skill "{outside}/tools.yaml" is offered
      When a model calls "read_skill" with { name: tools, path: private.md }
      Then the tool report's error.message contains "has no file"

    @slow
    Scenario: A hundred skills cost little context, and their tools still run
      Given 100 skills in "{outside}/many", each with long instructions and a script
      And the skills in "{outside}/many" are offered
      When a model calls "read_skill" with { name: s42 }
      Then the offered names are "run_skill_tool, read_skill"
      And the offers take under 5 KiB
      And the tool report has { value: { tools: [{ name: job, description: Prints., input: "{ args?…" }] } }
      When a model calls "read_skill" with { name: "*" }
      Then the tool report's value.text contains "- s99: Does job 99"
      When a model calls "run_skill_tool" with { skill: s42, tool: job, input: { args: [a] } }
      Then the tool report has { stdout: "42 ['a']\n" }
      When a model calls "run_skill_tool" with { skill: s42, tool: work }
      Then the tool report's error.message contains "Its tools are: job"

  Rule: Passing a skill grants reading its folder, and nothing else

    Scenario: run_code takes a skill
      Given the skills in "{skill}" are offered
      And run_code is offered too
      When a model calls "run_code" with { skill: forms, code: "from lib.helper import WORD; import os; return WORD, os.environ['SKILL_DIR']" }
      Then the tool report has { value: [filled, "{skill}/forms"] }
      When a model calls "run_code" with { skill: forms, code: "open('{skill}/other/SKILL.md')" }
      Then the tool report has { error: { code: denied } }
      When a model calls "run_code" with { skill: forms, code: "open('{skill}/forms/new', 'w')" }
      Then the tool report has { error: { code: denied } }
      When a model calls "run_code" with { skill: null, code: "open('{skill}/forms/SKILL.md')" }
      Then the tool report has { error: { code: denied } }
      When a model calls "run_code" with { skill: "{outside}", code: pass }
      Then the tool report has { error: { code: invalid-input, message: …The skills are…forms… } }

    Scenario: A shell that misses one of the skill's modules is told where it is
      Given the skills in "{skill}" are offered
      And run_code is offered too
      When a model calls "run_code" with { skill: forms, language: bash, code: python3 -m scripts.check }
      Then the tool report's error.hint contains "PYTHONPATH="$SKILL_DIR""
      When a model calls "run_code" with { skill: forms, language: bash, code: PYTHONPATH="$SKILL_DIR" python3 -m scripts.check }
      Then the tool report has { stdout: "checked\n" }

    Scenario: Code that runs with a skill asks for the skill's packages
      Given the file "{skill}/forms/requirements.txt" with "tabulate"
      And the skills in "{skill}" are offered
      And run_code is offered too
      When a model calls "run_code" with { skill: forms, code: pass }
      Then the tool report has { success: true, notices: ['…does not grant "tabulate"…'] }

    Scenario: A lone YAML file does not get the folder that it lies in, unless the host grants that
      Given the file "{outside}/tools.yaml" with "inline_tools: [{ name: one, code: return 1 }]"
      And the skill "{outside}/tools.yaml" is offered
      And run_code is offered too
      When a model calls "run_code" with { skill: tools, code: "print(1); open('{outside}/private.md')" }
      Then the tool report has { error: { code: denied }, stdout: "1\n" }
      When a model calls "one" with {}
      Then the tool report has { value: 1 }
      Given the toolset has { call: { readPaths: ["{outside}"] } }
      When a model calls "run_code" with { skill: tools, code: "return open('{outside}/private.md').read()" }
      Then the tool report has { value: private }

    Scenario: Nor does a skill get the home folder
      Given the skills in "{skill}" are offered
      And the host's home folder is "{skill}/forms"
      When a model calls "check" with {}
      Then the tool report has { error: { code: denied } }
      When a model calls "read_skill" with { name: forms, path: references/fields.md }
      Then the tool report's error.message contains "has no file"

  Rule: In a session, each skill's code is its own

    @needs-sessions
    Scenario: A folder that holds no Python is no rival, and a skill without one gets the sandbox's
      Given the file "scripts/deploy.sh" with "true"
      And the file "lib/helper.py" with "WORD = 'project'"
      And a read-only skill context with { readPaths: ["{skill}"] }
      And a session
      And the skills in "{skill}" are offered
      And run_code is offered too
      When a model calls "run_code" with { code: "import sys, lib.helper; lib.helper.WORD += '!'" }
      And a model calls "run_code" with { skill: forms, code: "import scripts.check, lib.helper" }
      And a model calls "run_code" with { skill: other, code: "from lib.helper import WORD; return WORD, 'scripts.check' in sys.modules" }
      Then the tool report has { value: [project!, true] }

    @needs-sessions
    Scenario: Two skills have a module of one name
      Given the file "{skill}/other/lib/helper.py" with "WORD = 'other'"
      And a read-only skill context with { readPaths: ["{skill}"] }
      And a session
      And the skills in "{skill}" are offered
      And run_code is offered too
      When a model calls "run_code" with { skill: forms, code: "import lib.helper; lib.helper.WORD += '!'; first = lib.helper.WORD" }
      And a model calls "run_code" with { skill: other, code: "from lib.helper import WORD as second" }
      And a model calls "run_code" with { skill: forms, code: "from lib.helper import WORD; return first, second, WORD" }
      Then the tool report has { value: [filled!, other, filled!] }
      Given the file "lib/helper.py" with "WORD = 'project'"
      When a model calls "run_code" with { code: "from lib.helper import WORD; return WORD" }
      Then the tool report has { value: project }
      When a model calls "run_code" with { skill: forms, code: "import os, sys; sys.path.insert(0, os.environ['SKILL_DIR'] + '/lib'); import helper" }
      And a model calls "run_code" with { skill: other, code: "sys.path.insert(0, os.environ['SKILL_DIR'] + '/lib'); import helper; return helper.WORD" }
      Then the tool report has { value: other }
