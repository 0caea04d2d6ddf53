@needs-bash
Feature: Ordinary programs
  A tool starts compilers, package managers and browsers that know nothing of a sandbox. They do what they do without
  one. Its code runs as it was meant, however an editor saved it.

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
      And the call has { limits: { timeoutMs: 100000 }, env: { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1" } }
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

    @every-backend @needs-system-python
    Scenario Outline: "python" is the chosen Python, where the system has only python3
      Given a read-only skill context with { interpreters: { python: /usr/bin/python3 }, env: { PATH: /nowhere } }
      When I run the <language> tool `<code>`
      Then the call prints "3"

      Examples:
        | language | code                                                                       |
        | bash     | python -c 'import sys; print(sys.version_info[0])'                         |
        | python   | import os; os.system("python -c 'import sys; print(sys.version_info[0])'") |

  @every-backend @needs-system-python
  Rule: The Pythons and Nodes that a tool starts work as the tool's own does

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

    Scenario: A Node that a tool starts can measure its memory, without which Vitest's workers never answer
      When I run the bash tool `node -p 'process.memoryUsage().rss > 0'; exit`
      Then the call prints "true"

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
        | file | form                      | comment | print                | end | fail                                 | place    |
        | a.SH | with CR                   | #       | echo -e ''           |     | nothing                              | line 4   |
        | a.sh | with CRLF after line 1    | #       | echo -e ''           |     | echo "in ${BASH_SOURCE[0]##*/}." >&2 | in a.sh. |
        | a.sh | as UTF-16                 | #       | echo -e ''           |     | nothing                              | line 4   |
        | a.py | with CRLF converted twice | #       | print(               | )   | nothing                              | line 4   |
        | a.js | as big-endian UTF-16      | //      | console.log(         | )   | nothing                              | a.js:4   |
        | a.TS | with CR                   | //      | console.log(<string> | )   | nothing                              | a.TS:4   |

    Scenario Outline: A bare carriage return ends a line of code, unless there are other line ends
      Given the tool is { language: <language>, code: "<code>" }
      When I execute the inline tool
      Then the call prints "1"

      Examples:
        | language | code                          |
        | bash     | # a comment\recho 1\r         |
        | bash     | a='\r'\\necho ${#a}           |
        | bash     | a='\r'; [ $a = $'\\r' ] && echo 1 |
        | python   | ```\r  x = 1\r  print(x)\r``` |

    Scenario Outline: A CRLF inside a shell script that ends its lines in LF is data
      Given someone runs `printf 'cat <opening> | wc -c\n@echo\r\n<last line>' > a.sh`
      And the tool is { root: "{sandbox}", script: a.sh }
      When I execute the inline tool
      Then the call prints "7"

      Examples:
        | opening        | last line  |
        | << END         | END\\n     |
        | << END         | END        |
        | <<END          | END\\n     |
        | <<END          | END        |
        | <<- END        | END        |
        | <<"END OF-BAT" | END OF-BAT |
        | <<\\tEOF.bat   | EOF.bat    |
        | <<!            | !          |

    Scenario: A shell script from Windows that was given a first line, and has no last line end
      Given someone runs `printf '#!/bin/bash\nif true; then\r\n  : <<< b\r\nfi\r\necho b' > a.sh`
      And the tool is { root: "{sandbox}", script: a.sh }
      When I execute the inline tool
      Then the call prints "b"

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
