@every-backend
Feature: Spares
  A spare is a cell that was started ahead of need. It makes a call fast, and never changes what the call sees.

  Scenario: A spare serves any context with the same policy
    Given a writable skill context
    And a spare is ready
    And the context is closed and opened again
    When I run the python tool `pass`
    Then the result's sandbox.warm is true

  Scenario Outline: A spare serves no other policy
    Given a writable skill context with { <granted> }
    And a spare is ready
    And a read-only skill context with { writable: true }
    When I run the python tool `pass`
    Then the result's sandbox.warm is false

    Examples:
      | granted                  |
      | network: true            |
      | readPaths: ["{outside}"] |
      | env: { TOKEN: secret }   |

  Scenario: Spares can be turned off
    Given an executor with { spares: 0 }
    And a writable skill context
    And a spare is ready
    Then 0 interpreters are waiting

  Scenario: Spares are capped across the executor
    Given an executor with { spares: 2 }
    When I warm 4 contexts with different policies
    Then 2 interpreters are waiting

  Scenario: A call leaves a spare for the next, which retires if none comes
    Given a writable skill context
    When I run the python tool `pass`
    Then 1 interpreters are waiting
    And after a while none is waiting

  Scenario: A spare that dies is replaced, and a call that meets a dead one still runs
    Given a writable skill context
    And a spare is ready
    When the waiting interpreter is killed
    Then 1 interpreters are waiting
    When the waiting interpreter is killed
    And I run the python tool `return 1`
    Then the call returns 1

  Scenario: Closing an executor ends spares that are still starting
    Given a writable skill context
    When executors are closed at each moment of a spare's start
    Then no process of the host's is left

  Scenario: A spare preloads modules, quietly
    Given an executor with { preload: { python: [this, no_such_module] } }
    And a writable skill context
    And a spare is ready
    When I run the python tool `import sys; return "this" in sys.modules`
    Then the call returns true
    And the result's stdout is ""

  Scenario Outline: A spare shows the host's later edits
    Given a <mode> skill context holding "notes.txt" with "first"
    And I run the python tool `import os; os.path.exists("new.txt"); open("notes.txt").read()`
    And a spare is ready
    When <edit>
    And the file "notes.txt" with "later"
    And the file "new.txt" with "new"
    And I run the python tool `print(open("notes.txt").read(), open("new.txt").read())`
    Then the call prints "later new"

    Examples:
      | mode      | edit                               |
      | writable  | the host removes "notes.txt"       |
      | writable  | the host replaces the whole folder "{sandbox}" |
      | read-only | the host replaces the whole folder "{sandbox}" |

  Scenario Outline: A spare is not taken for a new directory that has the inode number of an earlier one
    Given a <mode> skill context
    And a spare waits on a directory that was replaced, and an earlier inode number has recurred
    And the file "in" with "new"
    When I run the python tool `print(open("in").read())`
    Then the call prints "new"

    Examples:
      | mode      |
      | writable  |
      | read-only |

  Scenario: Nothing lands in a directory that took the sandbox's place in mid-call
    Given the file "{outside}/next/notes.txt" with "host"
    And a writable skill context holding "notes.txt" with "first"
    And the host moves "{outside}/next" to "{sandbox}" when the tool calls host.meanwhile()
    When I run the python tool `open("notes.txt", "a").write("!"); host.meanwhile()`
    Then the call fails with "conflict"
    And "notes.txt" holds "host"

  Scenario: A spare shows a read path that was replaced
    Given a writable skill context with { readPaths: ["{skill}"] }
    And a spare is ready
    When the host replaces the whole folder "{skill}"
    And the file "{skill}/x" with "new"
    And I run the python tool `print(open("{skill}/x").read())`
    Then the call prints "new"

  Scenario: A variable that is read at start-up takes effect though a spare waits
    Given a writable skill context
    And a spare is ready
    And the call has { env: { TZ: Asia/Tokyo } }
    When I run the python tool `import time; return time.timezone`
    Then the call returns -32400

  Scenario: Calls past the concurrency queue, and their clock starts when they run
    Given an executor with { concurrency: 1, limits: { timeoutMs: 2000 } }
    And a writable skill context
    And a python tool `import time; start = time.time(); time.sleep(0.8); return [start, time.time()]`
    When I execute the inline tool 4 times at once
    Then all succeed one after another, and the last waited longer than its limit

  Scenario: A queued call can be cancelled
    Given an executor with { concurrency: 1 }
    And a writable skill context
    Then a call that is cancelled behind a running one ends before that one does
