Feature: A sandbox on another file system
  A guard that holds in the state folder need not hold elsewhere, as on Docker Desktop's bind mounts. So a sandbox on
  another file system is tried itself, before its first call.

  Rule: Where the guards hold, nobody notices the trial

    @every-backend @guard @needs-second-file-system
    Scenario: The trial leaves no trace
      Given the sandbox lies on another file system
      And a read-only skill context holding "notes.txt" with "first"
      When I run the python tool `print(open("notes.txt").read()); open("new", "w")`
      Then the call fails with "denied"
      And the result's stdout is "first\n"
      And no file has changed
      But the same tool changes a file with no isolation

  Rule: Where the guard against writing does not hold, no call runs

    @needs-bwrap @needs-second-file-system
    Scenario: A tool could add a file
      Given the sandbox lies on another file system
      And a bwrap that shows the sandbox as writable
      And a read-only skill context holding "notes.txt" with "first"
      When I run the python tool `open("new", "w")`
      Then the call fails with "unavailable" and says "does not guard the file system"
      And the sandbox holds only "notes.txt"

    @needs-bwrap @needs-second-file-system
    Scenario: A tool could write only to the files that are there
      Given the sandbox lies on another file system
      And a bwrap that shows the sandbox as writable
      And a read-only skill context holding "notes.txt" with "first"
      And someone runs `chmod 555 .`
      When I run the python tool `open("notes.txt", "w")`
      Then the call fails with "unavailable" and says "does not guard the file system"
      And "notes.txt" holds "first"

  Rule: Where a tool could not read the sandbox, it works on a copy

    @needs-bwrap @needs-second-file-system
    Scenario: The backend shows the sandbox as empty
      Given the sandbox lies on another file system
      And a bwrap that shows the sandbox as empty
      And a read-only skill context holding "notes.txt" with "first"
      When I run the python tool `print(open("notes.txt").read())`
      Then the call prints "first"
      And the result's sandbox.staging is copy

    @old-kernel @needs-uncached-share
    Scenario: On a share where Landlock's rules do not hold, the sandbox works and readPaths say why they do not
      Given an executor with { isolation: landlock }
      And the sandbox and the folder outside lie on an uncached share
      And the file "notes.txt" with "first"
      And the file "{outside}/in/more.txt" with "second"
      And a read-only skill context with { readPaths: ["{outside}"] }
      When I run the python tool `print(open("notes.txt").read()); open("{outside}/in/more.txt")`
      Then the result's stdout is "first\n"
      And the result's sandbox.staging is copy
      And the call fails with "denied"
      And the result's error.hint contains "volume"
