@every-backend @needs-sessions
Feature: Each call of a session is a transaction
  The session works in a copy of the directory. After each call its changes land or are taken back, in that copy too,
  and before each call the copy gets the host's edits. The session's processes are alive all the while.

  Background:
    Given the file "docs/old.txt" with "old"
    And a writable skill context holding "notes.txt" with "first"

  Rule: A call's changes land, or are taken back

    Scenario: Each call lists its own changes, and can be reverted
      Given a session
      When I run the bash tool `echo -n second > notes.txt; rm -r docs; mkdir new; ln -s ../notes.txt new/link`
      Then the changes are "deleted docs, deleted docs/old.txt, added new, added new/link, modified notes.txt"
      When I run the bash tool `echo -n third! > notes.txt`
      Then the changes are "modified notes.txt"
      When I run the bash tool `cat new/link`
      Then the result has { stdout: third!, changes: [], committed: false }
      When I revert the last commit
      And I revert the first commit
      Then the tree is as it was at first
      When I run the bash tool `cat notes.txt docs/old.txt; ls`
      Then the result has { stdout: "firstolddocs\nnotes.txt\n", changes: [] }

    Scenario Outline: <what> leaves nothing, in the session's view too
      Given a session
      And the call has { commit: <commit> }
      When I run the bash tool `echo more >> notes.txt; mv docs moved; mkdir -p a/b; touch a/b/c; chmod 0 a/b notes.txt; <code>`
      Then the result has { success: <success>, committed: false }
      And the tree is as it was at first
      Given the call has { commit: on-success }
      When I run the bash tool `cat notes.txt docs/old.txt; ls -A`
      Then the result has { stdout: "firstolddocs\nnotes.txt\n", changes: [] }

      Examples:
        | what                        | commit     | code                                | success |
        | A failure                   | on-success | cd a; false                         | false   |
        | A trial                     | never      | :                                   | true    |
        | A protected path            | on-success | mkdir .git                          | false   |
        | A FIFO                      | on-success | mkfifo pipe                         | false   |
        | A link that leads out       | on-success | ln -s {outside} docs                | false   |
        | A path that is too deep     | on-success | mkdir -p {600 × d/}                 | false   |

    Scenario: A draft gathers a session's calls, and its own writes show
      Given a draft
      And a session
      When I run the python tool `open("a", "w").write("made")`
      And I write "drafted" to "notes.txt"
      And I run the python tool `return open("a").read() + open("notes.txt").read()`
      Then the call returns madedrafted
      And the draft's changes are "added a, modified notes.txt"
      And the tree is as it was at first
      When I commit the draft
      Then "a" holds "made"

    Scenario: An ordinary call after the session sees only what landed
      Given a writable skill context with { staging: copy }
      And a session
      When I run the bash tool `echo -n second > notes.txt; (sleep 0.1; echo late > docs/old.txt) &`
      And the session has no process left but its own
      And I close the session
      And no session
      And I run the bash tool `cat notes.txt docs/old.txt`
      Then the result has { stdout: secondold, changes: [] }

    @slow
    Scenario: Any mix of calls and edits keeps the session's view and the directory alike
      Then random calls in a session do to the directory what they would do unconfined

  Rule: The session follows the directory

    Scenario Outline: The host's edits show at the next call of a <access> session
      Given a <access> skill context
      And a session
      When I run the python tool `import os; held = open("notes.txt")`
      And the file "notes.txt" with "edited"
      And the file "new/one.txt" with "1"
      And the host removes "docs"
      And I run the python tool `return [held.read(), sorted(os.listdir()), open("new/one.txt").read()]`
      Then the call returns [edited, [new, notes.txt], "1"]
      And the changes are ""

      Examples:
        | access    |
        | writable  |
        | read-only |

    Scenario: What a background process writes counts with the next call
      Given a session
      When I run the bash tool `(sleep 0.3; echo late > late.txt) &`
      And the session has no process left but its own
      Then "late.txt" does not exist
      When I run the python tool `pass`
      Then the changes are "added late.txt"

    Scenario: A log that a background process keeps writing lands whole
      Given a session
      When I run the bash tool `python3 -c 'import time; log = open("log", "ab", 0); [(log.write(b"x"), time.sleep(0.0005)) for _ in range(600)]; open("done", "w")' &`
      And I run the python tool `pass` until "done" exists
      And no session
      And I run the bash tool `cat log`
      Then the call prints "{600 × x}"

    Scenario: Files with two names follow the directory
      Given a session
      When I run the bash tool `echo 1 > a; ln a b`
      And I revert the last commit
      And the host links "twin" to "notes.txt"
      And the file "twin" with "new"
      And I run the bash tool `cat notes.txt; ls`
      Then the result has { success: true, stdout: "newdocs\nnotes.txt\ntwin\n", changes: [] }

    Scenario: The mode of the working directory is taken back too
      Given a session
      When I run the bash tool `chmod 500 .; false`
      And I run the bash tool `echo > new`
      Then the changes are "added new"

    Scenario: A background write in a folder that the host has replaced is a conflict
      Given a session
      When I run the bash tool `(sleep 0.3; echo late > docs/new) &`
      And the session has no process left but its own
      And the host removes "docs"
      And the file "docs" with "a file"
      And I run the bash tool `:`
      Then the call fails with "conflict"
      When I run the bash tool `cat docs`
      Then the call prints "a file"

    Scenario: A background process does not overwrite the host's edit
      Given a session
      When I run the bash tool `(sleep 0.3; echo late > notes.txt) &`
      And the session has no process left but its own
      And the file "notes.txt" with "edited"
      And I run the bash tool `:`
      Then the call fails with "conflict"
      When I run the bash tool `cat notes.txt`
      Then the call prints "edited"

    Scenario: What a cleaner takes from the session's copy is not taken from the directory
      Given a session
      When I run the python tool `x = 1`
      And a cleaner removes the old files of the session's copy
      And I run the python tool `return [x, open("notes.txt").read()]`
      Then the call returns [1, first]
      And the tree is as it was at first

  Rule: Files that stay open go on working

    Scenario Outline: A SQLite connection in <mode> mode outlasts a call that fails
      Given a session
      When I run the python tool `import sqlite3; db = sqlite3.connect("a.db", isolation_level=None); db.executescript("pragma journal_mode=<mode>; create table t(n); insert into t values (1)")`
      And I run the python tool `db.execute("insert into t values (2)"); 1 / 0`
      And I run the python tool `db.execute("insert into t values (3)"); return [n for n, in db.execute("select n from t")]`
      Then the call returns [1, 3]
      Given no session
      When I run the python tool `import sqlite3; return [n for n, in sqlite3.connect("a.db").execute("select n from t")]`
      Then the call returns [1, 3]

      Examples:
        | mode   |
        | delete |
        | wal    |

    Scenario Outline: A log that was opened with "<mode>" outlasts a call that fails
      Given a session
      When I run the python tool `log = open("log", "<mode>"); log.write("1")`
      And I run the python tool `log.write("2"); 1 / 0`
      Then the result's notices contains ""log""
      When I run the python tool `log.write("3")`
      Then "log" holds "13"

      Examples:
        | mode |
        | a    |
        | w    |

    Scenario: A shell's log outlasts a call that fails if it is appended to, as the notice says
      Given a session
      When I run the bash tool `exec 7>>log; printf 1 >&7`
      And I run the bash tool `printf 2 >&7; false`
      Then the result has { notices: ["…appending…NUL…"] }
      When I run the bash tool `printf 3 >&7`
      Then "log" holds "13"

    Scenario: Each write to a file that the host has removed gets a notice
      Given a session
      When I run the python tool `log = open("log", "a")`
      And the host removes "log"
      And I run the python tool `log.write("lost")`
      Then the result has { changes: [], notices: ['…"log"…lost…'] }
      When I execute the inline tool
      Then the result has { notices: ['…"log"…lost…'] }
      When I run the python tool `pass`
      Then the result's notices is []

    Scenario Outline: A mapping that is not written to is no write: <access>
      Given the file "large":
        """
        {2,000 × x}
        """
      And a session with { limits: { maxWriteBytes: 1000 } }
      When I run the python tool `import mmap; file = open("large", "<mode>"); view = mmap.mmap(file.fileno(), 0, access=mmap.<access>)`
      And I run the python tool `return view[0]`
      Then the call returns 120

      Examples:
        | mode | access       |
        | rb   | ACCESS_READ  |
        | r+b  | ACCESS_WRITE |

    Scenario: Each write through a mapping lands with its call
      Given a session
      When I run the python tool `file = open("notes.txt", "r+b")`
      And I run the python tool `import mmap, time; view = mmap.mmap(file.fileno(), 0); view[0:1] = b"1"; time.sleep(0.1)`
      And I run the python tool `time.sleep(0.1)`
      And I run the python tool `view[1:2] = b"2"`
      Then the changes are "modified notes.txt"
      And "notes.txt" holds "12rst"

    Scenario: A write through a second name lands under both
      Given a session
      When I run the bash tool `ln notes.txt docs/twin; echo -n + >> docs/twin`
      Then the changes are "added docs/twin, modified notes.txt"
      When I run the bash tool `echo -n + >> notes.txt`
      Then "docs/twin" holds "first++"

  Rule: A process that races the host gets it nowhere

    Scenario: A file shrinks while the host copies it
      Given a session
      When I run the bash tool `python3 -c 'import os, time; open("file", "wb").write(b"x" * 2**21); [(os.truncate("file", 2**21 - n), time.sleep(0.0002)) for n in range(2000)]; open("done", "w")' &`
      And I run the python tool `pass` until "done" exists
      And no session
      And I run the bash tool `wc -c < file`
      Then the call prints "2095153"

    @guard @slow
    Scenario: A folder is swapped for a link while the host collects, takes back and copies in
      Given the file "{outside}/old.txt" with "secret"
      And a session
      And a python tool:
        """
        import os, random, shutil, threading, time

        def swap(until):
            while time.time() < until:
                for step in (
                    lambda: open("docs/old.txt", "w").write("own"),
                    lambda: os.rename("docs", "aside"),
                    lambda: os.symlink("{outside}", "docs"),
                    lambda: os.unlink("docs"),
                    lambda: os.rename("aside", "docs"),
                    lambda: shutil.rmtree("aside"),
                    lambda: os.mkdir("docs"),
                ):
                    try:
                        time.sleep(0.003) if random.random() < 0.03 else None
                        step()
                    except OSError:
                        pass

        threading.Thread(target=swap, args=[time.time() + 60]).start()
        """
      When I execute the inline tool
      Then through 300 calls and edits of "docs/old.txt", nothing in "{outside}" is opened, changed or copied
