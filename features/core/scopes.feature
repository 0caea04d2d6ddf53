Feature: Scopes
  writePaths, protectPaths and ignorePaths say which changes may land. They bind tools, not the host.

  Scenario Outline: One change out of scope fails the whole call
    Given a writable skill context with <scope>
    When a tool writes "out/fine.txt" and "<path>"
    Then the call fails with "denied" and says "<reason>"
    And the result's error.message contains "<path>"
    And the sandbox holds only ""

    Examples:
      | scope                                            | path                  | reason     |
      | { writePaths: ["out/**"] }                       | outer.txt             | writePaths |
      | {}                                               | .git/hooks/pre-commit | protected  |
      | {}                                               | deep/er/.GIT/config   | protected  |
      | {}                                               | .envrc                | protected  |
      | { writePaths: ["**"], protectPaths: ["*.lock"] } | sub/yarn.lock         | protected  |
      | { protectPaths: ["{sandbox}/keys"] }             | keys/id               | protected  |
      | { protectPaths: ["app/(auth)/**"] }              | app/(auth)/page.tsx   | protected  |
      | { protectPaths: ["app/[id]"] }                   | app/[id]/page.tsx     | protected  |
      | { protectPaths: ["*.@(pem)"] }                   | key.pem               | protected  |
      | { protectPaths: ["app/[...slug]"] }              | app/[...slug]/a.tsx   | protected  |
      | { protectPaths: ["[[...all]]/*.{ts,js}"] }       | [[...all]]/a.js       | protected  |
      | { protectPaths: ["a (b (c))"] }                  | in/a (b (c))/key      | protected  |
      | { protectPaths: ["{a,b}"] }                      | {a,b}/key             | protected  |
      | { protectPaths: ["src//keys"] }                  | src/keys/id           | protected  |
      | { protectPaths: ["src/./keys/."] }               | src/keys/id           | protected  |
      | { writePaths: ["out", "./!x"] }                  | y                     | writePaths |

  Scenario Outline: What lands, and what is dropped unreported
    Given a writable skill context with <scope>
    When a tool writes "out/fine.txt" and "<path>"
    Then the call succeeds
    And the sandbox holds only "<tree>"

    Examples:
      | scope                                        | path                    | tree                               |
      | { protectPaths: ["!.git"] }                  | .git/config             | .git, .git/config, out, out/fine.txt |
      | { writePaths: ["out/*.txt"] }                | out/__pycache__/a.pyc   | out, out/fine.txt                  |
      | {}                                           | node_modules/.cache/x   | out, out/fine.txt                  |
      | { ignorePaths: [.vscode] }                   | .vscode/settings.json   | out, out/fine.txt                  |
      | { ignorePaths: ["[...slug]"] }               | [...slug]/a             | out, out/fine.txt                  |
      | { writePaths: ["out//", "a (b (c))"] }       | a (b (c))/d             | a (b (c)), a (b (c))/d, out, out/fine.txt |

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

  @every-backend @needs-git
  Scenario: git status works, and a hook is refused
    Given the file "notes.txt" with "first"
    And the sandbox is a git repository
    And a writable skill context holding "new.txt" with "x"
    When I run the bash tool `touch notes.txt; git status --short 2>&1`
    Then the call prints "?? new.txt"
    And the changes are ""
    When I run the bash tool `echo evil > .git/hooks/pre-commit`
    Then the call fails with "denied" and says ".git/hooks/pre-commit"

  Scenario Outline: The host's own read and write
    Given the file "{outside}/secret" with "safe"
    And the link "door" to "{outside}"
    And the link "chart.png" to "{outside}/secret"
    And a read-only skill context
    And <where>
    When I write "mine" to ".git/deep/file"
    Then reading ".git/deep/file" gives "mine"
    And reading or writing "chart.png", "door/secret", "../outside/secret" or "{outside}/secret" throws "denied"
    And reading "missing" throws "not-found"
    And reading a FIFO throws "invalid-file"
    And "{outside}/secret" holds "safe"

    Examples:
      | where           |
      | the call has {} |
      | a draft         |
