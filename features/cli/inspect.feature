Feature: validate, doctor and a directory's history
  Besides running tools, the command answers three questions: is this skill well formed, what does this machine
  enforce, and what did earlier runs change? Each wrong answer comes with its cure.

  Rule: validate checks a skill without running it

    @slow
    Scenario: validate lists tools and warnings, and fails only on an error
      Given the file "{skill}/one/skill.md":
        """
        ---
        name: one
        description: First
        inline_tools: [{ name: a, code: pass, writes: yes }]
        ---
        """
      When the shell runs `inline-tool validate {skill}/one`
      Then the shell's status is 0
      And the shell's stdout holds `a (python, needs writes)\n1 valid skill, 1 warning, 0 errors`
      And the shell's stderr holds `names this file SKILL.md`
      Given the file "{skill}/two.yaml" with "inline_tools: [{ code: pass, wirtes: no }]"
      When the shell runs `inline-tool validate {skill}/two.yaml`
      Then the shell's status is 1
      And the shell's stderr holds `two.yaml:1: Unknown field "wirtes"`
      When the shell runs `inline-tool validate {skill} --json`
      Then the shell's JSON has { success: false, skills: [{ name: one }], problems: [{ path: "{skill}/two.yaml" }] }
      When the shell runs `inline-tool validate {outside}`
      Then the shell's status is 2

    @slow
    Scenario: validate shows the packages that a skill asks for
      Given a SKILL.md beside these files:
        | requirements.txt | rich\npandas>=2,<3                                        |
        | package.json     | { "dependencies": { "zod": "4", "a\u001b[2J": "1" } }     |
        | scripts/a.sh     | echo 1                                                    |
        | scripts/b.py     | # /// script\n# dependencies = ["pypdf"]\n# ///\nprint(1) |
        | scripts/c.py     | print(1)                                                  |
      When the shell runs `inline-tool validate {skill}`
      Then the shell's stdout holds `  Python packages for a, c: "rich", "pandas>=2,<3"\n  Python packages for b: "pypdf"\n  Node packages for a: "zod@4"\n`
      And the shell's stderr holds `is not a package's name`
      And the shell's output has no control characters

  Rule: doctor proves what the sandbox enforces, and says what would improve it

    @slow
    Scenario: doctor says what this machine enforces
      When the shell runs `inline-tool doctor`
      Then the shell's status is 0
      And the shell's stdout holds `files      enforced`
      And the shell's stdout holds `proved     a trial tool was refused each of: read, write, truncation, mode, connection, signal`
      And the shell's stdout holds `, started in the sandbox`
      When the shell runs `inline-tool doctor --python /bin/false`
      Then the shell's stdout holds `/bin/false, did not start in the sandbox`
      And the shell's stdout holds `Python tools cannot run with "/bin/false"`
      When the shell runs `inline-tool doctor --json --python /nowhere/python`
      Then the shell's JSON has { interpreters: { python: <absent> } }
      And the shell's stdout holds `with --python`

    @needs-bwrap @needs-landlock
    Scenario Outline: doctor gives the cure on a machine <machine>
      When doctor runs on a machine <machine>
      Then the shell's stdout holds `<cure>`
      And the shell's stdout holds `sandbox    <sandbox>`
      And the shell's stdout holds `<cause>`
      And the shell's status is <status>

      Examples:
        | machine                                | cause                      | cure                                          | sandbox  | status |
        | with no bwrap                          | bwrap                      | sudo apt-get install bubblewrap               | landlock | 0      |
        | with a refused bwrap, under AppArmor   | uid map: Permission denied | sudo apparmor_parser -r /etc/apparmor.d/bwrap | landlock | 0      |
        | with a refused bwrap, in Docker        | uid map: Permission denied | --security-opt seccomp=unconfined             | landlock | 0      |
        | with no bwrap and no Python, in Docker | bwrap                      | apt-get install -y python3                    | none     | 3      |

  Rule: Every kept change can be listed, shown and undone

    @slow
    Scenario: log, diff and revert
      Given the file "notes.txt" with "old"
      And the file "{skill}/edit.py" with "open('notes.txt', 'w').write('new')"
      When the shell runs `inline-tool run {skill}/edit.py --write --json`
      And "{id}" is the id in the shell's JSON
      And the shell runs `cd / && inline-tool log --dir {sandbox} && inline-tool diff {start} --dir {sandbox}`
      Then the shell's stdout holds `{id} `
      And the shell's stdout holds ` edit\n  modified notes.txt\ndiff --git a/notes.txt b/notes.txt`
      When the shell runs `printf mine > notes.txt; inline-tool revert {id}`
      Then the shell's status is 1
      And "notes.txt" holds "mine"
      When the shell runs `printf new > notes.txt; inline-tool revert {start} >&2 && inline-tool log --json`
      Then the shell's JSON has [{ toolName: edit }, { toolName: revert }]
      And "notes.txt" holds "old"

    @slow
    Scenario: An unknown commit or directory is a wrong call
      When the shell runs `inline-tool diff 00000000`
      Then the shell's status is 2
      And the shell's stderr holds `"inline-tool log" lists them`
      When the shell runs `inline-tool log --dir gone`
      Then the shell's status is 2
      And "gone" does not exist

  Rule: Advice names the command's options, and leaves a test's words alone

    @slow
    Scenario: test shows a test's own words as they are, and adds the command's option below the library's
      Given the file "test_a.py" with "raise ValueError('slow, or raise limits.retries')"
      When the shell runs `inline-tool test .`
      Then the shell's stdout holds `failed: ValueError: slow, or raise limits.retries`
      Given the file "test_a.py" with "import time; time.sleep(60)"
      When the shell runs `inline-tool test . --timeout 1`
      Then the shell's stderr holds `hint: On the command line, set timeoutMs with --timeout.`
