@every-backend
Feature: A state folder that cannot be trusted
  The library keeps its stages, drafts and history in a state folder, which cleaners, power cuts and people all reach.
  What comes from it is checked before it replaces or deletes a file.

  Background:
    Given the file "docs/old.txt" with "old"
    And the file "notes.txt" with "first"

  Rule: A stage that was harmed between calls is mended

    @slow
    Scenario Outline: A cleaner comes between two calls
      Given an executor with { spares: <spares> }
      And a writable skill context with { staging: <staging> }
      And I run the python tool `return 1`
      And the executor is warmed
      When something deletes <things> in the state folder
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
      And the executor is warmed
      When something empties every "notes.txt" in the state folder
      And I run the python tool `open("notes.txt", "a").write("!")`
      Then "notes.txt" holds "first!"

    Scenario: Among many files, which are not all looked at before a call, neither harm reaches the directory
      Given someone runs `mkdir more; cd more; touch $(seq 100)`
      And an executor with { spares: 0 }
      And a writable skill context with { staging: copy }
      And I run the python tool `return 1`
      And I run the python tool `return 1`
      When something deletes every "old.txt" in the state folder
      And I run the python tool `print(open("docs/old.txt").read())`
      Then the call prints "old"
      When something empties every "notes.txt" in the state folder
      And I run the python tool `return 1`
      Then the call fails with "conflict" and says "state folder"
      And no file has changed
      When I run the python tool `print(open("notes.txt").read())`
      Then the call prints "first"

  Rule: The library's own files are written again

    @needs-bash @slow
    Scenario Outline: The runners, launchers and filters are harmed between calls
      Given an executor with { spares: <spares> }
      And a writable skill context
      And I run the python tool `return 1`
      And I run the javascript tool `return 1`
      And I run the bash tool `:`
      And the executor is warmed
      When something <harms> the runtime's files in the state folder
      And I run the python tool `import os; open("a", "w"); os.chmod("a", 0o600); host.missing()`
      Then the call fails with "exception" and says "missing"
      When I run the javascript tool `return 2`
      Then the call returns 2
      When I run the bash tool `echo 3`
      Then the call prints "3"

      Examples:
        | harms   | spares |
        | empties | 0      |
        | alters  | 3      |
        | deletes | 0      |
        | deletes | 3      |

  Rule: Nothing lands from a stage that was harmed in mid-call

    Scenario Outline: A cleaner comes while the tool runs
      Given a writable skill context with { staging: <staging> }
      And something deletes <things> in the state folder during host.meanwhile()
      And someone runs `touch -d '30 days ago' docs docs/old.txt notes.txt`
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
      And something empties the stages' files in the state folder as the commit begins
      When I run the python tool `open("notes.txt", "w").write("second")`
      Then the call fails with "internal" and says "damaged"
      And no file has changed

  Rule: A draft's bytes are checked

    Scenario Outline: A draft whose bytes were harmed goes no further
      Given a writable skill context with { staging: <staging> }
      And a draft
      And I write "second" to "notes.txt"
      When something <harms> the draft's bytes in the state folder
      And I run the python tool `open("notes.txt", "a").write("!")`
      Then the call fails with "internal" and says "damaged"
      When I try to commit the draft
      Then it throws "invalid-file" and says "notes.txt"
      And no file has changed

      Examples:
        | staging | harms   |
        | auto    | empties |
        | auto    | alters  |
        | copy    | deletes |

    @needs-overlay
    Scenario: A file that a draft deleted stays deleted, though its whiteout is gone
      Given an executor with { isolation: bubblewrap }
      And a writable skill context
      And a draft
      And I run the python tool `import os; os.remove("notes.txt")`
      And I run the python tool `pass`
      When something deletes every "notes.txt" in the state folder
      And I run the python tool `import os; return os.listdir()`
      Then the call returns [docs]

  Rule: A host that lives is not swept up

    Scenario: Its socket was deleted
      Given a writable skill context
      And a draft
      And I write "second" to "notes.txt"
      When something deletes every "alive" in the state folder
      And a read-only skill context
      And I commit the draft
      Then "notes.txt" holds "second"

  Rule: Undo data is checked

    Scenario Outline: A revert from damaged undo data is refused
      Given a writable skill context
      And I run the python tool `import os; <code>`
      When something <harms> the undo data in the state folder
      And I try to revert the first commit
      Then it throws "invalid-file" and says "damaged"
      And the history is "inline_tool"
      And the sandbox holds only "<tree>"

      Examples:
        | code                                   | harms   | tree                          |
        | open("notes.txt", "w").write("second") | empties | docs, docs/old.txt, notes.txt |
        | open("notes.txt", "w").write("second") | alters  | docs, docs/old.txt, notes.txt |
        | os.rename("notes.txt", "moved")        | alters  | docs, docs/old.txt, moved     |
        | os.rename("notes.txt", "moved")        | deletes | docs, docs/old.txt, moved     |

    Scenario: A diff from damaged undo data is refused
      Given a writable skill context
      And I run the python tool `open("notes.txt", "w").write("second")`
      When something alters the undo data in the state folder
      And I try to diff the last commit
      Then it throws "invalid-file" and says "notes.txt"

  Rule: A lost record costs only its own entry

    @slow
    Scenario Outline: A record in the history
      Given a writable skill context
      And I run the python tool `open("notes.txt", "w").write("second")`
      When something <harms> the record in the state folder
      And the context is closed and opened again
      And I run the python tool `open("notes.txt", "w").write("third!")`
      Then the history is "inline_tool"
      When I revert the last commit
      Then "notes.txt" holds "second"

      Examples:
        | harms      |
        | empties    |
        | zeroes     |
        | cuts short |
        | deletes    |

    @slow
    Scenario Outline: The files of a commit that a dead host left
      Given a host was killed as it moved "notes.txt" to "moved", with its commit <state>
      When something <harms> the <part> in the state folder
      And a writable skill context
      And I run the python tool `open("later", "w")`
      Then the history is "inline_tool"
      And "moved" holds "first"

      Examples:
        | state   | part      | harms   |
        | pending | record    | empties |
        | applied | record    | empties |
        | applied | record    | deletes |
        | pending | undo data | empties |
        | pending | undo data | deletes |
