@needs-bash
Feature: Ordinary programs
  A tool starts compilers, package managers and browsers that know nothing of a sandbox. They do what they do without
  one, and where a backend cannot let them, the error's hint names the cure.

  Rule: Programs find the system's settings, and none of its credentials

    @every-backend @needs-pip @slow
    Scenario: pip installs a local wheel
      Given a writable skill context
      And a bash tool:
        """
        cd $TMPDIR; mkdir a-1.dist-info; touch a.py a-1.dist-info/RECORD
        printf 'Metadata-Version: 2.1\nName: a\nVersion: 1\n' > a-1.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > a-1.dist-info/WHEEL
        python3 -m zipfile -c a-1-py3-none-any.whl a.py a-1.dist-info; cd -
        /usr/bin/python3 -m pip install --no-index --target lib $TMPDIR/*.whl
        """
      When I execute the inline tool
      Then the call succeeds
      And "lib/a.py" holds ""

    @every-backend @needs-java @slow
    Scenario: Java finds its security settings, and Maven starts
      Given a writable skill context
      And the file "A.java" with "class A { public static void main(String[] a) { System.out.println("version " + java.util.UUID.randomUUID().version()); } }"
      When I run the bash tool `java A.java && ! mvn -B -o validate`
      Then the result's stdout contains "version 4"
      And the result's stdout contains "[ERROR] The goal you specified requires a project"

    @every-backend @needs-git @needs-root @needs-own-mounts @slow
    Scenario: git commits in the system's name, and no credential in /etc can be read
      Given the host's /etc also holds:
        | gitconfig                                  | 644 | [user]\n name = Ada\n email = a@example.invalid\n[http]\n extraHeader = secret |
        | pip.conf                                   | 644 | secret                                                                         |
        | npmrc                                      | 644 | secret                                                                         |
        | maven/settings.xml                         | 644 | secret                                                                         |
        | java-9-openjdk/net.properties              | 644 | public                                                                         |
        | java-9-openjdk/management/jmxremote.secret | 600 | secret                                                                         |
      And a bash tool:
        """
        cd $TMPDIR; git init -q; git commit -q --allow-empty -m a; git log --format=%an; git config -l | grep secret
        cd /etc; cat gitconfig pip.conf npmrc maven/settings.xml java-9-openjdk/{net.properties,management/jmxremote.secret}
        true
        """
      When a host with that /etc executes the inline tool
      Then the result's stdout is "Ada\npublic"

    @every-backend
    Scenario Outline: "python" is the chosen Python, where the system has only python3
      Given a read-only skill context with { interpreters: { python: /usr/bin/python3 }, env: { PATH: /nowhere } }
      When I run the <language> tool `<code>`
      Then the call prints "3"

      Examples:
        | language | code                                                                          |
        | bash     | python -c 'import sys; print(sys.version_info[0])'                            |
        | python   | import os; os.system("python -c 'import sys; print(sys.version_info[0])'") |

  @every-backend
  Rule: Processes share locks and memory, in any Python

    Background:
      Given a read-only skill context with { interpreters: { python: /usr/bin/python3 } }

    @slow
    Scenario: A Python that a tool starts has pools and shared memory, and its own sitecustomize
      Given the file "lib/sitecustomize.py" with "import builtins; builtins.OWN = 7"
      And the file "a.py":
        """
        import multiprocessing as m
        from multiprocessing.shared_memory import SharedMemory

        def fill(name):
            memory = SharedMemory(name)
            memory.buf[0] = OWN

        if __name__ == "__main__":
            memory = SharedMemory(create=True, size=1)
            with m.get_context("spawn").Pool(1) as pool:
                pool.map(fill, [memory.name])
            with m.get_context("fork").Pool(1) as pool:
                print(memory.buf[0], pool.map(abs, [-1]))
            memory.unlink()
        """
      And the call has { env: { PYTHONPATH: lib } }
      When I run the bash tool `python3 a.py`
      Then the call prints "7 [1]"
      And the result's stderr is ""

    @needs-joblib @slow
    Scenario: joblib runs in parallel
      When I run the python tool `import joblib, os; return os.getpid() in joblib.Parallel(2)(joblib.delayed(os.getpid)() for _ in range(4))`
      Then the result has { value: false, stderr: "" }

  Rule: What a backend cannot do gets a hint that names the cure

    @needs-landlock
    Scenario Outline: Landlock has no /tmp and no /proc of the tool's own
      Given an executor with { isolation: landlock }
      And a writable skill context
      When I run the <language> tool `<code>`
      Then the result's error.hint contains "<words>"
      And the result's error.hint contains "isolation: 'namespaces'"

      Examples:
        | language | code                                                                   | words           |
        | python   | open("/tmp/inline-tool-never-made", "w")                               | no private /tmp |
        | bash     | mkdir /tmp/inline-tool-never-made                                      | no private /tmp |
        | bash     | cat /proc/self/status; exit                                            | /proc           |
        | bash     | node -e 'process.memoryUsage()'; exit                                  | /proc           |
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

  Rule: Code runs alike with the line ends of any editor

    Background:
      Given a read-only skill context

    Scenario Outline: <file>, saved <form>
      Given the file "<file>":
        """
        <comment> a comment
        <print>"a\
        b"<end>
        <fail>
        """
      And "<file>" is saved <form>
      And the tool is { root: "{sandbox}", script: <file> }
      When I execute the inline tool
      Then the result's stdout is "ab\n"
      And the result's stderr contains "<place>"

      Examples:
        | file | form                    | comment | print                      | end | fail                                     | place     |
        | a.SH | with CR                 | #       | echo -e ''                 |     | nothing                                  | line 4    |
        | a.sh | with CRLF after line 1  | #       | echo -e ''                 |     | echo "in ${BASH_SOURCE[0]##*/}." >&2     | in a.sh.  |
        | a.sh | as UTF-16               | #       | echo -e ''                 |     | nothing                                  | line 4    |
        | a.py | with CRLF converted twice | #     | print(                     | )   | nothing                                  | line 4    |
        | a.js | as big-endian UTF-16    | //      | console.log(               | )   | nothing                                  | a.js:4    |
        | a.TS | with CR                 | //      | console.log(<string>       | )   | nothing                                  | a.TS:4    |

    Scenario Outline: A bare carriage return ends a line of code, unless there are other line ends
      Given the tool is { language: <language>, code: "<code>" }
      When I execute the inline tool
      Then the call prints "1"

      Examples:
        | language | code                            |
        | bash     | # a comment\recho 1\r |
        | bash     | a='\r'\\necho ${#a} |
        | python   | ```\r  x = 1\r  print(x)\r```   |

  Rule: Nothing is lost in silence on the way in or out

    @slow
    Scenario: An integer beyond 2^53 in --input is refused
      Given the file "a.py" with "print(input_data)"
      And the file "in.json" with "{ "id": 9007199254740993 }"
      When the shell runs `inline-tool run a.py --input @in.json`
      Then the shell's status is 2
      And the shell's stderr holds `9007199254740993 is beyond 2^53`
      When the shell runs `inline-tool run a.py --input '["9007199254740993", 9007199254740992, 0.12345678901234567891, 1e30]'`
      Then the shell's status is 0

    Scenario: So is one that a model wrote, which has lost its digits by the time it arrives
      Given a read-only skill context
      And these tools are offered:
        """
        - { name: echo, code: return 1 }
        """
      When a model calls "echo" with { ids: [1234567890123456789] }
      Then the tool report has { error: { code: invalid-input, message: "…2^53…" } }
      When a model calls "echo" with { ids: [1e18, "1234567890123456789"] }
      Then the tool report has { success: true }

    @needs-git @slow
    Scenario: A patch of a repository's subfolder comes with the option that git needs for it
      Given the file "a.py" with "open('made', 'w').write('x')"
      And someone runs `git init -q`
      When the shell runs `inline-tool run a.py --dir sub --write --json > result.json; inline-tool diff $(node -p 'require("./result.json").id') --dir sub > a.patch; rm sub/made; cd sub; git apply --directory=sub ../a.patch`
      Then the shell's stderr holds `git apply --directory=sub`
      And "sub/made" holds "x"
