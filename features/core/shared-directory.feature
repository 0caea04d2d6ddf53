@every-backend
Feature: Sharing the directory with other programs
  The sandbox may be a directory in which other programs work too. A commit replaces files, so it must not do that under
  a program that is writing to one, nor wait for ever for another host.

  Background:
    Given a writable skill context holding "app.log" with "first"

  Rule: A file that is open for writing is left alone

    @slow
    Scenario Outline: A call would replace or delete it
      Given another process has "app.log" <held>
      When I run the python tool `import os; open("other", "w"); <code>`
      Then the call fails with "conflict" and says "open for writing"
      And the result's error.paths is [app.log]
      And the sandbox holds only "app.log"
      When that process is killed
      And I execute the inline tool
      Then the call succeeds

      Examples:
        | held               | code                            |
        | open for appending | open("app.log", "a").write("!") |
        | open for appending | os.remove("app.log")            |
        | mapped for writing | os.chmod("app.log", 0o600)      |

    Scenario: A reader is no obstacle
      Given another process has "app.log" open for reading
      When I run the python tool `open("app.log", "a").write("!")`
      Then "app.log" holds "first!"

    Scenario: A tool reads a live SQLite database
      Given another process has "app.db" open as a database in WAL mode, with one row
      When I run the python tool `import sqlite3; db = sqlite3.connect("app.db"); db.execute("select * from t").fetchall(); db.close()`
      And that process inserts a row and is killed
      Then running `python3 -c 'import sqlite3; print(sqlite3.connect("app.db").execute("select n from t").fetchall())'` prints "[(1,), (2,)]"
      And the call fails with "conflict" and says "app.db-wal"

    Scenario: A tool reads a copy of a live database, as the hint advises
      Given another process has "app.db" open as a database in WAL mode, with one row
      When I run the bash tool `cp app.db app.db-wal "$TMPDIR"; cd "$TMPDIR"; python3 -c 'import sqlite3; print(*sqlite3.connect("app.db").execute("select count(*) from t").fetchone())'`
      Then the call prints "1"

    Scenario: A draft's commit and a revert are held to the same
      Given I run the python tool `open("app.log", "a").write("!")`
      And a draft
      And I write "second" to "app.log"
      And another process has "app.log" open for appending
      When I try to commit the draft
      Then it throws "conflict" and says "app.log"
      When I try to revert the first commit
      Then it throws "conflict" and says "app.log"
      And "app.log" holds "first!"

    @needs-bwrap
    Scenario: With no Python to ask the kernel, the host looks through the open descriptors
      Given the host's machine has no bwrap or python3
      When a host runs:
        """
        const draft = await (await SkillContext.open({ sandboxDir })).draft();
        await draft.write('app.log', 'second');
        const fd = fs.openSync(`${sandboxDir}/app.log`, 'a');
        const { code } = await draft.commit().catch((error) => error);
        fs.closeSync(fd);
        fs.openSync(`${sandboxDir}/app.log`, 'r');
        console.log(code, (await draft.commit()).committed);
        """
      Then the host prints "conflict true"

  Rule: A host that is stopped in mid-commit holds no one up for good

    @slow
    Scenario Outline: The wait ends with the signal, and names the holder
      Given another host, with <state> state folder, is stopped while it holds the lock
      And the context is closed and opened again
      And a python tool `open("mine", "w")`
      Then two calls that wait for the lock can each be cancelled, and name the stopped host
      When the stopped host goes on
      And I execute the inline tool
      Then the sandbox holds only "app.log, mine, theirs"

      Examples:
        | state    |
        | the same |
        | another  |
