@needs-bash
Feature: Hints for ordinary programs
  Some programs need what a backend lacks, and complain in their own words. If the call really lacks it, the error's
  hint names the cure.

  Rule: What a backend cannot do gets a hint that names the cure

    @needs-landlock
    Scenario Outline: Landlock has no /tmp and no /proc of the tool's own
      Given an executor with { isolation: landlock }
      And a writable skill context
      When I run the <language> tool `<code>`
      Then the result's error.hint contains "<words>"
      And the result's error.hint contains "isolation: 'namespaces'"

      Examples:
        | language | code                                                           | words           |
        | python   | open("/tmp/inline-tool-never-made", "w")                       | no private /tmp |
        | bash     | mkdir /tmp/inline-tool-never-made                              | no private /tmp |
        | bash     | cat /proc/self/status; exit                                    | /proc           |
        | bash     | NODE_OPTIONS= node -e 'process.memoryUsage()'; exit            | /proc           |
        | bash     | PYTHONPATH= python3 -c 'import multiprocessing as m; m.Lock()' | PYTHONPATH      |

    @needs-overlay
    Scenario Outline: Bubblewrap has no Unix sockets, and its overlay renames no folder
      Given an executor with { isolation: bubblewrap }
      And a writable skill context holding "a/file" with "x"
      When I run the <language> tool `<code>`
      Then the result's error.hint contains "<words>"
      And the result's error.hint contains "isolation: 'namespaces'"

      Examples:
        | language | code                                                      | words       |
        | python   | import socket; socket.socket(socket.AF_UNIX)              | Unix socket |
        | bash     | node -e 'net.createServer().listen(os.tmpdir() + "/s")'   | Unix socket |
        | bash     | python3 -c 'import socket; socket.socket(socket.AF_UNIX)' | Unix socket |
        | bash     | node -e 'fs.renameSync("a", "b")'                         | Use mv      |

    @needs-landlock
    Scenario: A login shell's complaint about /etc/profile is not taken for the cause of a failure
      Given an executor with { isolation: landlock }
      And a writable skill context
      When I run the bash tool `bash -lc false`
      Then the result has { error: { code: exit, hint: "<absent>" } }

    @needs-landlock
    Scenario: A program that insists on settings that are closed, as Cargo's git library does
      Given an executor with { isolation: landlock }
      And a writable skill context
      When I run the bash tool `printf "error: no package\n\nCaused by:\n  failed open - '/etc/gitconfig' is locked: Permission denied; class=Os\n" >&2; exit 101`
      Then the call fails with "exit" and says "/etc/gitconfig"
      And the result's error.remedy.option is readPaths

    @slow
    Scenario Outline: What no backend allows
      Given a writable skill context
      When I run the bash tool `<code>`
      Then the result's error.hint contains "<words>"

      Examples:
        | code                                                                                                  | words       |
        | fallocate -l 1000 a                                                                                   | truncate -s |
        | python3 -c 'import ctypes; c = ctypes.CDLL(None); c.ptrace(0, 0, 0, 0); c.perror(b"ptrace"); exit(1)' | debuggers   |

      @needs-gcc
      Examples:
        | code                                                                        | words     |
        | cd $TMPDIR; echo 'int main() {}' > a.c; gcc -fsanitize=address a.c; ./a.out | sanitizer |

    @every-backend @needs-chromium @slow
    Scenario: A headless Chromium shows a page, or ends with a hint
      Given a writable skill context holding "a.html" with "<script>document.write(6 * 7)</script>"
      When I run the bash tool `chromium --headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update --no-first-run --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom a.html`
      Then the call prints "42" under namespaces, and elsewhere ends with a hint that names that backend

    @every-backend @needs-git @slow
    Scenario: git in a linked worktree, whose data lies outside the sandbox
      Given someone runs `cd {outside}; git init -q; git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m a; git worktree add -q -b side {sandbox}`
      And a read-only skill context
      When I run the bash tool `git branch --show-current`
      Then the result's error.hint contains "git rev-parse --git-common-dir"
      And the result's error.remedy.option is readPaths
      Given the call has { readPaths: ["{outside}/.git"] }
      When I run the bash tool `git status --short --branch`
      Then the call prints "## side"

    @needs-git
    Scenario: git in a subfolder of a repository
      Given someone runs `git init -q; mkdir sub`
      And a read-only skill context with { sandboxDir: "{sandbox}/sub" }
      When I run the bash tool `git status`
      Then the result's error.remedy.option is sandboxDir

    @every-backend
    Scenario: Reading a database in WAL mode, where nothing may be written
      Given someone runs `python3 -c "import sqlite3; c = sqlite3.connect('a.db'); c.executescript('pragma journal_mode=wal; create table t(a)'); c.close()"`
      And a read-only skill context
      When I run the python tool `import sqlite3; sqlite3.connect("a.db").execute("select * from t")`
      Then the result's error.hint contains "immutable=1"
      When I run the python tool `import sqlite3; return sqlite3.connect("file:a.db?immutable=1", uri=True).execute("select * from t").fetchall()`
      Then the call returns []

  Rule: A skill's own file, named as if the working directory were the skill's, earns a hint

    Scenario Outline: <code>
      Given the file "{skill}/scripts/x.py" with "pass"
      And the file "{skill}/scripts/x.js" with ""
      And the file "{skill}/assets/a.txt" with "a"
      And a read-only skill context with { readPaths: ["{skill}"] }
      And a <language> tool `<code>`
      And the tool has { root: "{skill}" }
      When I execute the inline tool
      Then the result has { success: false, error: { hint: <hint> } }

      Examples:
        | language   | code                                       | hint                              |
        | bash       | python scripts/x.py                        | '…use "$SKILL_DIR/scripts/x.py".' |
        | bash       | node ./scripts/x.js                        | '…use "$SKILL_DIR/scripts/x.js".' |
        | bash       | cat assets/a.txt                           | '…use "$SKILL_DIR/assets/a.txt".' |
        | python     | open("assets/a.txt")                       | '…use "$SKILL_DIR/assets/a.txt".' |
        | javascript | require('fs').readFileSync('assets/a.txt') | '…use "$SKILL_DIR/assets/a.txt".' |
        | python     | open("assets/b.txt")                       | <absent>                          |
