Feature: What ordinary programs leave behind
  Virtualenvs, package managers, make and git count on more than the bytes of files. What they leave lands as it would
  with no sandbox, and where it cannot, the result has a notice.

  Background:
    Given a writable skill context

  @needs-bash
  Rule: A virtualenv's link to its interpreter lands, and no other link that leads out

    @every-backend @needs-steady-path @slow
    Scenario: One call makes a virtualenv, and the next one uses it
      When I run the bash tool `python3 -m venv --without-pip .venv`
      Then the call succeeds
      When I run the bash tool `. .venv/bin/activate; python -c 'import os, sys; print(os.path.relpath(sys.prefix))'`
      Then the call prints ".venv"
      When I try to read ".venv/bin/python"
      Then it throws "denied"
      When I try to write "x" to ".venv/bin/python3"
      Then it throws "denied"
      When I revert the last commit
      Then the sandbox holds only ""

    Scenario Outline: A link is refused: <why>
      Given the file "{outside}/python3" with "#!/bin/sh"
      And someone runs `chmod +x {outside}/python3; mkdir -p env/bin other/bin; touch env/pyvenv.cfg`
      When I run the bash tool `real=$(python3 -c 'import sys; print(sys.executable)'); <code>`
      Then the call fails with "denied"
      And the result's error.paths is [<path>]

      Examples:
        | why                             | path             | code                                                     |
        | it is in no virtualenv          | other/bin/python | ln -s $real other/bin/python                             |
        | it has another name             | env/bin/pip      | ln -s $real env/bin/pip                                  |
        | it leads to another program     | env/bin/python   | ln -s /bin/sh env/bin/python                             |
        | its Python is not the host's    | env/bin/python   | ln -s {outside}/python3 env/bin/python                   |
        | it takes a detour               | env/bin/python   | ln -s /proc/self/root$real env/bin/python                |
        | its target could be made later  | env/bin/python   | ln -s /usr/bin/python3.999 env/bin/python                |
        | it leads out by way of that one | out.txt          | ln -s $real env/bin/python; ln -s env/bin/python out.txt |
        | it could come to, a call later  | out.txt          | ln -s later/bin/python out.txt                           |
        | the same, as a package          | node_modules/a   | mkdir node_modules; ln -s ../v/bin/python node_modules/a |

    Scenario Outline: A link to a folder of that name lands with a slash at its end, which no file can match
      When I run the bash tool `mkdir -p v/bin/python node_modules; ln -s <target> <link>`
      Then the result has { notices: [<notice>] }
      And running `readlink <link>` prints "<landed>"
      When I run the bash tool `ln -sfn <target> <link>`
      Then the changes are ""
      When I run the bash tool `rmdir v/bin/python; touch v/pyvenv.cfg; ln -s $(python3 -c 'import sys; print(sys.executable)') v/bin/python`
      Then running `test -f v/bin/python && ! test -e <link> && echo nowhere` prints "nowhere"

      Examples:
        | link             | target          | landed           | notice                |
        | latest           | v/bin/python/   | v/bin/python/    |                       |
        | latest           | v/bin/python    | v/bin/python/    | "…latest…"            |
        | node_modules/sdk | ../v/bin/python | ../v/bin/python/ | "…node_modules/sdk…"  |

    Scenario: A virtualenv that was made in a stand-in for the sandbox gets a notice
      Given an executor with { isolation: none }
      When I run the bash tool `mkdir env; touch env/pyvenv.cfg`
      Then the result has { success: true, notices: ["…env/bin/python -m…"] }

  @needs-bash
  Rule: A package may ship an editor's settings

    Scenario Outline: Writing <path> <outcome>
      Given a writable skill context with { protectPaths: [<protected>] }
      When I run the bash tool `mkdir -p $(dirname <path>); touch <path>`
      Then the call <outcome>

      Examples:
        | path                                  | protected | outcome             |
        | node_modules/a/.vscode/settings.json  |           | succeeds            |
        | env/lib/site-packages/a/.claude/a.md  |           | succeeds            |
        | node_modules/a/.git/config            |           | fails with "denied" |
        | .claude/node_modules/a.md             |           | fails with "denied" |
        | my_node_modules/.vscode/settings.json |           | fails with "denied" |
        | node_modules/a/.vscode/settings.json  | .vscode   | fails with "denied" |

  @needs-bash
  Rule: A file's new time lands, though it is no change

    Background:
      Given someone runs `echo a > source; echo b > built; touch -d 2001-01-01 source; touch -d 2002-01-01 built`

    @every-backend
    Scenario: After touch, a source is newer than what was built from it
      When I run the bash tool `touch source`
      Then the result has { success: true, changes: [], committed: false, notices: [] }
      And running `find source -newer built` prints "source"
      When I run the bash tool `find source -newer built`
      Then the call prints "source"

    @every-backend
    Scenario: A draft keeps the time until it is committed
      Given a draft
      When I run the bash tool `touch source`
      And I run the bash tool `find source -newer built`
      Then the call prints "source"
      And the draft's changes are ""
      And running `find source -newer built` prints ""
      When I commit the draft
      Then running `find source -newer built` prints "source"

    Scenario Outline: The time stays where a change would not land
      Given a writable skill context with <scope>
      And someone runs `<setup>`
      When I run the bash tool `touch source; <then>`
      Then running `find source -newer built` prints ""
      And the result's success is <success>

      Examples:
        | scope                      | setup                    | then  | success |
        | {}                         | true                     | false | false   |
        | { protectPaths: [source] } | true                     | true  | true    |
        | { writePaths: [built] }    | true                     | true  | true    |
        | {}                         | ln source {outside}/twin | true  | true    |

    @every-backend
    Scenario: Calls that only write the same bytes again do not conflict
      Given host.meanwhile() runs the python tool `open("source", "w").write("a\n")`
      When I run the python tool `open("source", "w").write("a\n"); host.meanwhile()`
      Then the result has { success: true, changes: [] }

  @needs-git
  Rule: A change to git's index is dropped with a notice, and a refresh without one

    @slow
    Scenario Outline: An index of version <version>, with <hash> names
      Given someone runs `git init -q --object-format=<hash>; mkdir d; echo a > d/f; echo b > d/g; git add .; git update-index --index-version <version>; git -c user.name=test -c user.email=test@example.invalid commit -qm start`
      When I run the bash tool `touch -d 2001-01-01 d/*; was=$(cksum .git/index); git status; git diff; [ "$was" != "$(cksum .git/index)" ]`
      Then the result has { success: true, notices: [] }
      When I run the bash tool `git rm d/g`
      Then the result has { success: true, changes: [{ path: d/g }], notices: ["….git/index…"] }

      Examples:
        | version | hash   |
        | 2       | sha1   |
        | 4       | sha1   |
        | 2       | sha256 |

  Rule: A notice reaches whoever made the call

    Scenario: A model hears of a setuid bit that was dropped
      Given run_code is offered too
      When a model calls "run_code" with { code: "import os; open('a', 'w'); os.chmod('a', 0o4755)" }
      Then the tool report has { success: true, notices: ["…setuid…"] }
      When a model calls "run_code" with { code: "pass" }
      Then the tool report has { success: true, notices: "<absent>" }

    @slow
    Scenario: So does someone at a prompt
      Given the file "{skill}/a.py" with "import os; open('a', 'w'); os.chmod('a', 0o4755)"
      When the shell runs `inline-tool run {skill}/a.py --write`
      Then the shell's stderr holds `notice: …setuid`
