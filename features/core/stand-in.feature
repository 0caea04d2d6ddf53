@needs-landlock
Feature: The path of a directory's stand-in
  Landlock cannot mount, so a tool that may write works in a copy of the directory. Programs store absolute paths, so
  that copy has the same path in every call.

  Background:
    Given an executor with { isolation: landlock }
    And a writable skill context holding "notes.txt" with "first"
    And I run the python tool `import os; open("stored", "w").write(os.getcwd())`

  Rule: The path lasts

    @needs-bash @slow
    Scenario: In every language, with a spare and without
      When I run the bash tool `test "$(pwd -P)" = "$(cat stored)" && test "$PWD" = "$(cat stored)"`
      Then the call succeeds
      When I run the javascript tool `return process.cwd() === (await import('node:fs')).readFileSync('stored', 'utf8')`
      Then the call returns true
      When the executor is warmed
      And I run the python tool `import os; os.chmod("notes.txt", 0o600); return os.getcwd() == open("stored").read()`
      Then the call returns true
      And the result's sandbox.warm is true

    Scenario: In a draft
      Given a draft
      And I write "second" to "notes.txt"
      When I run the python tool `print(open(open("stored").read() + "/notes.txt").read())`
      Then the call prints "second"

    @slow
    Scenario: In another host
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const tool = { code: 'import os; return os.getcwd() == open("stored").read()' };
        console.log((await new InlineToolExecutor({ isolation: 'landlock' }).execute(tool, context)).value);
        """
      Then the host prints "true"

    @needs-bash @slow
    Scenario: A virtualenv that one call made works in the next
      When I run the bash tool `python3 -m venv --without-pip .venv`
      And I run the bash tool `. .venv/bin/activate; test "$(python -c 'import sys; print(sys.prefix)')" = "$PWD/.venv"`
      Then the call succeeds

  Rule: For a call that cannot write, the path leads to the directory itself

    Scenario: It reads through a stored path, and cannot write through it
      Given a read-only skill context
      When I run the python tool `at = open("stored").read(); print(open(at + "/notes.txt").read()); open(at + "/new", "w")`
      Then the result's stdout is "first\n"
      And the call fails with "denied"
      And "new" does not exist
      And running `ls -A {state}/mirrors` prints ""

    Scenario: It sees nothing beside the directory
      Given the file "{outside}/secret" with "hidden"
      And a read-only skill context
      When I run the python tool `open(open("stored").read() + "/../outside/secret")`
      Then the call fails with "denied"

    Scenario: A call that writes takes the path from it
      Given a read-only skill context
      And host.meanwhile() runs the python tool `import os; return os.getcwd() == open("stored").read()` in a writable context
      When I run the python tool `return host.meanwhile()`
      Then the call returns true

  Rule: Of calls that run side by side, one has the path

    Scenario: The other works elsewhere, links and all, and cannot reach the first
      Given the link "link" to "{sandbox}/notes.txt"
      And host.meanwhile() runs the python tool `import os; open("link", "a").write("!"); return os.access(open("stored").read(), 0) and os.system("ls $(cat stored)") != 0` in a writable context
      When I run the python tool `return [host.meanwhile(), open("link").read()]`
      Then the call returns [true, first]
      And "notes.txt" holds "first!"

    Scenario: A call that lost the path to a cleaner commits nothing of its successor's
      Given something deletes every "at-*" in the state folder during host.meanwhile()
      And host.meanwhile() runs the python tool `return 1` in a writable context
      When I run the python tool `open("new", "w"); host.meanwhile()`
      Then the call fails with "conflict" and says "state folder"
      And the sandbox holds only "notes.txt, stored"

  Rule: A dead host does not keep the path

    @slow
    Scenario: The next call takes it back
      Given a host was killed during a writable call
      When I run the python tool `import os; return [os.getcwd() == open("stored").read(), sorted(os.listdir())]`
      Then the call returns [true, [notes.txt, stored]]

    @slow
    Scenario Outline: The next open sweeps up
      Given a host was killed during a <access> call
      Then running `ls {state}/mirrors | cut -c1-3` prints "at-"
      When a read-only skill context
      Then running `ls -A {state}/mirrors` prints ""
      And "notes.txt" holds "first"

      Examples:
        | access    |
        | writable  |
        | read-only |
