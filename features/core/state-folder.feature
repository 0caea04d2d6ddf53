@every-backend
Feature: A state folder that cannot be trusted
  Cleaners, power cuts and people all reach the state folder. What comes from it is checked before it replaces or
  deletes a file.

  Background:
    Given the file "docs/old.txt" with "old"
    And the file "notes.txt" with "first"

  Rule: A stage that was harmed between calls is mended

    Scenario Outline: A cleaner comes between two calls
      Given an executor with { spares: <spares> }
      And a writable skill context with { staging: <staging> }
      And I run the python tool `return 1`
      And a spare is ready
      When a cleaner deletes <things> from the state folder
      And I run the python tool `import tempfile; tempfile.mkstemp(); open("notes.txt", "a").write(open("docs/old.txt").read())`
      Then the changes are "modified notes.txt"
      And "notes.txt" holds "firstold"

      Examples:
        | staging | spares | things                    |
        | copy    | 0      | every "old.txt"           |
        | copy    | 1      | every "notes.txt"         |
        | copy    | 0      | every "copy"              |
        | copy    | 1      | every "copy"              |
        | auto    | 1      | sockets and empty folders |

    Scenario: A copy that was emptied is made again
      Given a writable skill context with { staging: copy }
      And I run the python tool `return 1`
      And a spare is ready
      When every "notes.txt" in the state folder is emptied
      And I run the python tool `open("notes.txt", "a").write("!")`
      Then "notes.txt" holds "first!"

    Scenario: Among many files, which are not all looked at before a call, neither harm reaches the directory
      Given 100 more files
      And an executor with { spares: 0 }
      And a writable skill context with { staging: copy }
      And I run the python tool `return 1`
      And I run the python tool `return 1`
      When a cleaner deletes every "old.txt" from the state folder
      And I run the python tool `print(open("docs/old.txt").read())`
      Then the call prints "old"
      When every "notes.txt" in the state folder is emptied
      And I run the python tool `return 1`
      Then the call fails with "conflict" and says "state folder"
      And no file has changed
      When I run the python tool `print(open("notes.txt").read())`
      Then the call prints "first"

  Rule: The library's own files are written again

    @needs-bash
    Scenario Outline: The runners, launchers and filters are harmed between calls
      Given an executor with { spares: <spares> }
      And a writable skill context
      And I run the python tool `return 1`
      And I run the javascript tool `return 1`
      And I run the bash tool `:`
      And a spare is ready
      When the runtime's files are <harm>
      And I run the python tool `import os; open("a", "w"); os.chmod("a", 0o600); host.missing()`
      Then the call fails with "exception" and says "missing"
      When I run the javascript tool `return 2`
      Then the call returns 2
      When I run the bash tool `echo 3`
      Then the call prints "3"

      Examples:
        | harm    | spares |
        | emptied | 0      |
        | altered | 3      |
        | deleted | 0      |
        | deleted | 3      |

  Rule: Nothing lands from a stage that was harmed in mid-call

    Scenario Outline: A cleaner comes while the tool runs
      Given a writable skill context with { staging: <staging> }
      And a cleaner deletes <things> from the state folder when the tool calls host.meanwhile()
      And the host's files are a month old
      When I run the python tool `import os; os.rename("notes.txt", "moved.txt"); host.meanwhile()`
      Then the call fails with "conflict" and says "state folder"
      And no file has changed

      Examples:
        | staging | things            |
        | copy    | old files         |
        | auto    | old files         |
        | auto    | the stages' files |

    Scenario: A staged file is emptied after it was read, and before it lands
      Given a writable skill context
      And the stages' files are emptied as the commit begins
      When I run the python tool `open("notes.txt", "w").write("second")`
      Then the call fails with "internal" and says "damaged"
      And no file has changed

  Rule: A draft's bytes are checked

    Scenario Outline: A draft whose bytes were harmed goes no further
      Given a writable skill context with { staging: <staging> }
      And a draft
      And I write "second" to "notes.txt"
      When the draft's bytes are <harm>
      And I run the python tool `open("notes.txt", "a").write("!")`
      Then the call fails with "internal" and says "damaged"
      When I try to commit the draft
      Then it throws "invalid-file" and says "notes.txt"
      And no file has changed

      Examples:
        | staging | harm    |
        | auto    | emptied |
        | auto    | altered |
        | copy    | deleted |

    @needs-overlay
    Scenario: A file that a draft deleted stays deleted, though its whiteout is gone
      Given an executor with { isolation: bubblewrap }
      And a writable skill context
      And a draft
      And I run the python tool `import os; os.remove("notes.txt")`
      And I run the python tool `pass`
      When a cleaner deletes every "notes.txt" from the state folder
      And I run the python tool `import os; return os.listdir()`
      Then the call returns [docs]

  Rule: A host that lives is not swept up

    Scenario: Its socket was deleted
      Given a writable skill context
      And a draft
      And I write "second" to "notes.txt"
      When a cleaner deletes every "alive" from the state folder
      And I open a context with {}
      And I commit the draft
      Then "notes.txt" holds "second"

  Rule: Undo data is checked

    Scenario Outline: A revert from damaged undo data is refused
      Given a writable skill context
      And I run the python tool `import os; <code>`
      When the undo data is <harm>
      And I try to revert commit 1
      Then it throws "invalid-file" and says "damaged"
      And the history is "inline_tool"
      And the sandbox holds only "<tree>"

      Examples:
        | code                                   | harm    | tree                          |
        | open("notes.txt", "w").write("second") | emptied | docs, docs/old.txt, notes.txt |
        | open("notes.txt", "w").write("second") | altered | docs, docs/old.txt, notes.txt |
        | os.rename("notes.txt", "moved")        | altered | docs, docs/old.txt, moved     |
        | os.rename("notes.txt", "moved")        | deleted | docs, docs/old.txt, moved     |

    Scenario: A diff from damaged undo data is refused
      Given a writable skill context
      And I run the python tool `open("notes.txt", "w").write("second")`
      When the undo data is altered
      And I try to show the last commit
      Then it throws "invalid-file" and says "notes.txt"

  Rule: A lost record costs only its own entry

    Scenario Outline: A record in the history
      Given a writable skill context
      And I run the python tool `open("notes.txt", "w").write("second")`
      When the record is <harm>
      And the context is closed and opened again
      And I run the python tool `open("notes.txt", "w").write("third!")`
      Then the history is "inline_tool"
      When I revert the last commit
      Then "notes.txt" holds "second"

      Examples:
        | harm      |
        | emptied   |
        | zeroed    |
        | cut short |
        | deleted   |

    Scenario Outline: The files of a commit that a dead host left
      Given a host was killed as it moved "notes.txt" to "moved", with its commit <state>
      When the <part> is <harm>
      And a writable skill context
      And I run the python tool `open("later", "w")`
      Then the history is "inline_tool"
      And "moved" holds "first"

      Examples:
        | state   | part      | harm    |
        | pending | record    | emptied |
        | applied | record    | emptied |
        | applied | record    | deleted |
        | pending | undo data | emptied |
        | pending | undo data | deleted |
