Feature: History
  Every commit is written to a journal in the state folder. From there a host can list it, show it as a patch and take
  it back, also after a restart.

  Background:
    Given a writable skill context holding "notes.txt" with "first"

  Rule: A commit can be taken back

    Scenario: A commit is reverted after a restart, and the revert is a commit too
      When I run the python tool `open("notes.txt", "w").write("second")`
      And I run the python tool `pass`
      And the context is closed and opened again
      And I revert the last commit
      Then "notes.txt" holds "first"
      And the history is "inline_tool, revert"
      When I revert the last commit
      Then "notes.txt" holds "second"

    Scenario: A revert never destroys a later edit
      When I run the python tool `open("notes.txt", "w").write("second"); open("a", "w")`
      And the file "notes.txt" with "edited"
      And I try to revert the first commit
      Then it throws "conflict" and says "notes.txt"
      And the sandbox holds only "a, notes.txt"
      And "notes.txt" holds "edited"

  Rule: A commit can be shown as a patch

    @needs-git
    Scenario: git apply accepts a diff
      Given the file "gone.txt" with "bye"
      And the file "turns" with "into a link"
      And a python tool:
        """
        import os
        open("notes.txt", "wb").write(b"first\r\nno final newline")
        os.remove("gone.txt"); os.remove("turns"); os.symlink("notes.txt", "turns")
        os.mkdir("sub dir")
        for name in ("sub dir/a b", 'quo"te', "tab\t", "new\nline", "-dash", "é😀", b"\xff", "empty"):
            open(name, "w").write("" if name == "empty" else "-- x\n\\ y\n")
        os.chmod("-dash", 0o755)
        """
      When I execute the inline tool
      Then git apply turns the tree as it was into the tree as it is

    Scenario: A diff says what it cannot show
      When I run the python tool `open("a.png", "wb").write(b"\0\1"); open("big.txt", "w").write("x" * 2_000_000)`
      Then the last commit's diff contains "b/a.png differ (binary content is not shown)"
      And the last commit's diff contains "b/big.txt differ (too large to show)"

  Rule: Old commits stay listed, but only recent ones can be taken back

    Scenario Outline: keepHistory bounds the undo data
      Given a writable skill context with { keepHistory: <keep> }
      When I run the python tool `open("a", "w")`
      And I run the python tool `open("b", "w")`
      And I try to revert the <commit> commit
      Then it throws "not-found" and says "keepHistory"
      And the history is "inline_tool, inline_tool"

      Examples:
        | keep | commit |
        | 1    | first  |
        | 0    | last   |

    @slow
    Scenario: Undo data is bounded by size too
      Given someone runs `truncate --size 600MB huge1 huge2`
      When I run the python tool `import os; os.remove("huge1")`
      And I run the python tool `import os; os.remove("huge2")`
      And I try to revert the first commit
      Then it throws "not-found" and says "no longer kept"

  Rule: A stored journal is read by its version

    Scenario: A journal of version 1 opens whole
      Given the directory and the journal of the sample "journal-1"
      Then the history is "shout"
      And the last commit's diff contains "+HELLO"
      When I revert the last commit
      Then the sandbox holds only "gone.txt, notes.txt"
      And "gone.txt" holds "bye"

    Scenario Outline: A journal that cannot be trusted is refused by name
      Given the directory and the journal of the sample "journal-1"
      And someone runs `sed -i 's|<from>|<to>|' {journal}/commits/*.json`
      When I try to revert the first commit
      Then it throws "invalid-file" and says "<words>"

      Examples:
        | from        | to                 | words     |
        | "version":1 | "version":2        | version 2 |
        | "gone.txt"  | "../outside/x.txt" | damaged   |
        | "changes":  | "changes"          | not JSON  |
