@every-backend
Feature: File changes
  A tool writes to what looks like the sandbox directory, but its writes are held back. They land together when the call
  succeeds, or not at all, so that a tool which fails never leaves its work half done.

  Background:
    Given the file "docs/old.txt" with "old"
    And a writable skill context holding "notes.txt" with "first"

  Rule: A call's changes land together when it succeeds, and not at all when it fails

    Scenario: Each change is listed with its size and digest
      When I run the python tool `import os; open("notes.txt", "w").write("abc"); os.remove("docs/old.txt"); os.mkdir("empty")`
      Then the changes are "deleted docs/old.txt, added empty, modified notes.txt"
      And the result's changes.2 is { path: notes.txt, kind: modified, type: file, size: 3, sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad }
      And the result's committed is true
      And the sandbox holds only "docs, empty, notes.txt"

    @slow
    Scenario Outline: A call that fails leaves the directory as it was
      Given a python tool `import time; open("a", "w").close(); open("notes.txt", "w").close(); print("go"); <ending>`
      And <setting>
      When I execute the inline tool
      Then the call fails with "<error>"
      And the changes are "added a, modified notes.txt"
      And the result's committed is false
      And no file has changed

      Examples:
        | ending         | setting                                      | error     |
        | 1 / 0          | the call has {}                              | exception |
        | time.sleep(60) | the call has { limits: { timeoutMs: 1500 } } | timeout   |
        | time.sleep(60) | the next call is cancelled when it prints    | cancelled |

    @slow
    Scenario Outline: The host chooses when to commit
      Given the call has { commit: <mode> }
      When I run the python tool `open("notes.txt", "w").write("second"); <ending>`
      Then the changes are "modified notes.txt"
      And "notes.txt" holds "<text>"
      When I run the python tool `print(open("notes.txt").read())`
      Then the call prints "<text>"

      Examples:
        | mode   | ending | text   |
        | always | 1 / 0  | second |
        | never  | pass   | first  |

  Rule: A change is a difference in content, mode or type

    Scenario Outline: Each kind of change is listed, and can be taken back
      When I run the <language> tool `<code>`
      Then the call succeeds
      And the changes are "<changes>"
      When I revert the last commit
      Then the tree is as it was at first

      Examples:
        | language   | code                                                                                  | changes                                                              |
        | python     | import os; s = os.stat("notes.txt"); open("notes.txt", "w").write("FIRST"); os.utime("notes.txt", ns=(s.st_atime_ns, s.st_mtime_ns)) | modified notes.txt                                                   |
        | python     | import os; os.chmod("notes.txt", 0o755)                                               | modified notes.txt                                                   |
        | python     | import os; os.symlink("docs/old.txt", "link")                                         | added link                                                           |
        | python     | import os; os.remove("notes.txt"); os.mkdir("notes.txt")                              | modified notes.txt                                                   |
        | python     | import os, shutil; shutil.rmtree("docs"); os.mkdir("docs"); open("docs/new.txt", "w") | added docs/new.txt, deleted docs/old.txt                             |
        | python     | import os; os.rename("docs", "moved")                                                 | deleted docs, deleted docs/old.txt, added moved, added moved/old.txt |
        | javascript | await require('fs').promises.rename('docs', 'moved')                                  | deleted docs, deleted docs/old.txt, added moved, added moved/old.txt |
        | python     | import os; os.makedirs("shut/in"); open("shut/in/f", "w"); [os.chmod(p, 0) for p in ("shut/in/f", "shut/in", "shut")] | added shut, added shut/in, added shut/in/f                           |

    Scenario: Writing the same bytes again, or a file that is gone by the end, is no change
      When I run the python tool `import os; open("notes.txt", "w").write("first"); open("brief", "w"); os.remove("brief")`
      Then the call succeeds
      And the changes are ""
      And the result's committed is false

  Rule: A commit never overwrites what someone else wrote in the meantime

    Scenario Outline: The host's edit in mid-call stands, and nothing else lands
      Given host.meanwhile() runs `printf host > <path>`
      When I run the python tool `<code>; open("other", "w")`
      Then the call fails with "conflict"
      And the result's error.paths is [<path>]
      And "<path>" holds "host"
      And "other" does not exist

      Examples:
        | path         | code                                                                                  |
        | notes.txt    | open("notes.txt", "w").write("tool"); host.meanwhile()                                |
        | notes.txt    | x = open("notes.txt").read(); host.meanwhile(); open("notes.txt", "w").write(x + "!") |
        | new.txt      | open("new.txt", "w").write("tool"); host.meanwhile()                                  |
        | notes.txt    | import os; os.remove("notes.txt"); host.meanwhile()                                   |
        | docs/new.txt | import shutil; shutil.rmtree("docs"); host.meanwhile()                                |

    Scenario: The host's edit of another file is no conflict
      Given host.meanwhile() runs `printf host > docs/new.txt`
      When I run the python tool `open("docs/mine.txt", "w"); host.meanwhile()`
      Then the changes are "added docs/mine.txt"
      And the sandbox holds only "docs, docs/mine.txt, docs/new.txt, docs/old.txt, notes.txt"

    Scenario: The host's new files in a folder and beside it are no conflict
      Given host.meanwhile() runs `printf host | tee docs/new.txt new.txt`
      When I run the python tool `open("docs/old.txt", "w"); host.meanwhile()`
      Then the call succeeds
      And the changes are "modified docs/old.txt"

    Scenario Outline: A folder that the host moves into place in mid-call keeps its files
      Given the file "next/old.txt" with "host"
      And host.meanwhile() runs `mv docs {outside}/backup; mv next docs`
      When I run the python tool `import os, shutil; <code>`
      Then the call fails with "conflict" and says "docs/old.txt"
      And "docs/old.txt" holds "host"

      Examples:
        | code                                                                                        |
        | open("docs/old.txt", "w").write("tool"); host.meanwhile()                                   |
        | x = open("docs/old.txt").read(); host.meanwhile(); open("docs/old.txt", "w").write(x + "!") |
        | shutil.rmtree("docs"); host.meanwhile()                                                     |
        | shutil.rmtree("docs"); os.mkdir("docs"); host.meanwhile()                                   |

    Scenario: A tool that makes a folder does not empty the one that the host moves there
      Given host.meanwhile() runs `mv docs out`
      When I run the python tool `import os; os.mkdir("out"); open("out/new.txt", "w"); host.meanwhile()`
      Then "out/old.txt" holds "old"

    @slow
    Scenario: Twenty calls from two hosts add to one counter
      Then after two hosts each add 1 to a counter ten times at once, it equals the number that succeeded

  Rule: Only plain files, folders and links that stay inside the sandbox can land

    Scenario Outline: What cannot be committed fails the whole call
      When I run the python tool `import os; open("a", "w"); <code>`
      Then the call fails with "denied" and says "<words>"
      And the result's error.paths is [<path>]
      And no file has changed

      Examples:
        | code                                        | path      | words          |
        | os.mkfifo("pipe")                           | pipe      | FIFOs          |
        | os.mknod("socket", 0o140600)                | socket    | sockets        |
        | os.symlink("{outside}/secret", "chart.png") | chart.png | points outside |
        | os.symlink("../../x", "docs/up")            | docs/up   | points outside |

    Scenario: No setuid bit lands
      When I run the python tool `import os; open("a", "w"); os.chmod("a", 0o6755)`
      Then running `stat -c %a a` prints "755"

    @slow
    Scenario: Folders may be nested 500 deep, and no deeper
      When I run the python tool `import os; [(os.mkdir("d"), os.chdir("d")) for _ in range(1600)]`
      Then the call fails with "limit" and says "500 levels"
      And the result's error.limit is depth
      And no file has changed
      When I run the python tool `import os; [(os.mkdir("d"), os.chdir("d")) for _ in range(500)]`
      Then the result's changes.length is 500
      When I revert the last commit
      Then the tree is as it was at first

  Rule: Files land as the tool made them, and keep their owner

    Scenario: Odd names are committed as they are
      Given a python tool `import os; names = [b"a\nb", "😀".encode(), b"-rf", b"\xff\xfe"]; seen = set(names) <= set(os.listdir(b".")); [open(name, "w") for name in names]; return seen`
      When I execute the inline tool
      And I execute the inline tool
      Then the call returns true

    @slow
    Scenario Outline: A sparse file lands sparse
      Given <where>
      When I run the python tool `f = open("disk", "wb"); f.write(b"head"); f.seek(500_000_001); f.write(b"middle"); f.truncate(900 << 20); f.close()`
      And <landing>
      Then "disk" takes less than 1 MiB of disk, and has the digest that was reported

      Examples:
        | where    | landing            |
        | no draft | the call succeeds  |
        | a draft  | I commit the draft |

    @needs-root
    Scenario: A root host edits another user's files, and they keep their owner
      Given someone runs `chown -R 4321:4321 .; chmod -R go= .`
      When I run the python tool `open("notes.txt", "a").write("!"); open("docs/new.txt", "w")`
      Then "notes.txt" holds "first!"
      And running `find . -mindepth 1 -printf '%U:%G\n' | sort -u` prints "4321:4321"
