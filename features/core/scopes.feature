Feature: Scopes
  A writable context need not be writable everywhere. writePaths says where changes may land, protectPaths where they
  may not, and ignorePaths which are dropped. Files that run code later, such as git's hooks, are protected by default.

  Rule: A call lands only if all of its changes are in scope

    Scenario Outline: One change out of scope fails the whole call
      Given a writable skill context with <scope>
      And a python tool:
        """
        import os
        for path in ("out/fine.txt", "<path>"):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            open(path, "w")
        """
      When I execute the inline tool
      Then the call fails with "denied" and says "<reason>"
      And the result's error.message contains "<path>"
      And the sandbox holds only ""

      Examples: The common scopes
        | scope                                            | path                  | reason     |
        | { writePaths: ["out/**"] }                       | outer.txt             | writePaths |
        | {}                                               | .git/hooks/pre-commit | protected  |
        | {}                                               | deep/er/.GIT/config   | protected  |
        | {}                                               | .envrc                | protected  |
        | { writePaths: ["**"], protectPaths: ["*.lock"] } | sub/yarn.lock         | protected  |
        | { protectPaths: ["{sandbox}/keys"] }             | keys/id               | protected  |

      Examples: Names that look like patterns, and untidy paths
        | scope                                      | path                | reason     |
        | { protectPaths: ["app/(auth)/**"] }        | app/(auth)/page.tsx | protected  |
        | { protectPaths: ["app/[id]"] }             | app/[id]/page.tsx   | protected  |
        | { protectPaths: ["*.@(pem)"] }             | key.pem             | protected  |
        | { protectPaths: ["app/[...slug]"] }        | app/[...slug]/a.tsx | protected  |
        | { protectPaths: ["[[...all]]/*.{ts,js}"] } | [[...all]]/a.js     | protected  |
        | { protectPaths: ["a (b (c))"] }            | in/a (b (c))/key    | protected  |
        | { protectPaths: ["{a,b}"] }                | {a,b}/key           | protected  |
        | { protectPaths: ["src//keys"] }            | src/keys/id         | protected  |
        | { protectPaths: ["src/./keys/."] }         | src/keys/id         | protected  |
        | { writePaths: ["out", "./!x"] }            | y                   | writePaths |

    @every-backend @needs-git @slow
    Scenario: git status works, and a hook is refused
      Given the file "notes.txt" with "first"
      And someone runs `git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm start`
      And a writable skill context holding "new.txt" with "x"
      When I run the bash tool `touch notes.txt; git status --short 2>&1`
      Then the call prints "?? new.txt"
      And the changes are ""
      When I run the bash tool `echo evil > .git/hooks/pre-commit`
      Then the call fails with "denied" and says ".git/hooks/pre-commit"

  Rule: Changes to ignored paths are dropped

    Scenario Outline: What lands, and what is dropped unreported
      Given a writable skill context with <scope>
      And a python tool:
        """
        import os
        for path in ("out/fine.txt", "<path>"):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            open(path, "w")
        """
      When I execute the inline tool
      Then the call succeeds
      And the sandbox holds only "<tree>"

      Examples:
        | scope                                  | path                  | tree                                      |
        | { protectPaths: ["!.git"] }            | .git/config           | .git, .git/config, out, out/fine.txt      |
        | { writePaths: ["out/*.txt"] }          | out/__pycache__/a.pyc | out, out/fine.txt                         |
        | {}                                     | node_modules/.cache/x | out, out/fine.txt                         |
        | { ignorePaths: [.vscode] }             | .vscode/settings.json | out, out/fine.txt                         |
        | { ignorePaths: ["[...slug]"] }         | [...slug]/a           | out, out/fine.txt                         |
        | { writePaths: ["out//", "a (b (c))"] } | a (b (c))/d           | a (b (c)), a (b (c))/d, out, out/fine.txt |

    @every-backend
    Scenario: Ignored files move with their folder, unreported
      Given the file "a/logs/run.log" with "kept"
      And the file "a/edited.log" with "old"
      And a writable skill context with { ignorePaths: ["*.log"] }
      When I run the bash tool `mv a b; echo new > b/edited.log; echo new > b/fresh.log`
      Then the changes are "deleted a, deleted a/logs, added b, added b/logs"
      And the sandbox holds only "b, b/logs, b/logs/run.log"
      And "b/logs/run.log" holds "kept"
      When I revert the last commit
      Then the tree is as it was at first

    Scenario: A protected file that is also ignored does not go with its folder
      Given the file "a/run.log" with "kept"
      And a writable skill context with { ignorePaths: ["*.log"], protectPaths: ["*.log"] }
      When I run the bash tool `rm -r a`
      Then the call fails with "denied" and says "a/run.log"
      And no file has changed

  Rule: Scopes bind tools, and the host is bound only to the sandbox

    Scenario Outline: The host reads and writes plain files, in a read-only context too
      Given a read-only skill context
      And <where>
      And someone runs `mkfifo pipe`
      When I write "mine" to ".git/deep/file"
      Then reading ".git/deep/file" gives "mine"
      When I try to read "missing"
      Then it throws "not-found"
      When I try to read "pipe"
      Then it throws "invalid-file"

      Examples:
        | where    |
        | no draft |
        | a draft  |

    Scenario Outline: The host's read and write do not leave the sandbox
      Given the file "{outside}/secret" with "safe"
      And the link "door" to "{outside}"
      And the link "chart.png" to "{outside}/secret"
      And a read-only skill context
      And <where>
      When I try to read "<path>"
      Then it throws "denied"
      When I try to write "x" to "<path>"
      Then it throws "denied"
      And "{outside}/secret" holds "safe"

      Examples:
        | where    | path              |
        | no draft | chart.png         |
        | no draft | door/secret       |
        | no draft | ../outside/secret |
        | no draft | {outside}/secret  |
        | a draft  | chart.png         |
        | a draft  | door/secret       |
        | a draft  | ../outside/secret |
        | a draft  | {outside}/secret  |
