@every-backend
Feature: Spares
  Starting a sandboxed interpreter takes longer than most tools run. A spare is one that was started ahead of need, and
  serves a single call. It makes that call fast, and never changes what the call sees.

  Rule: A spare serves a call that has the same policy

    Scenario: A spare serves any context with the same policy
      Given a writable skill context
      And the executor is warmed
      And the context is closed and opened again
      When I run the python tool `pass`
      Then the result's sandbox.warm is true

    Scenario Outline: A spare serves no other policy
      Given a writable skill context with { <granted> }
      And the executor is warmed
      And 1 spare is waiting
      And a writable skill context
      When I run the python tool `pass`
      Then the result's sandbox.warm is false

      Examples:
        | granted                  |
        | network: true            |
        | readPaths: ["{outside}"] |
        | env: { TOKEN: secret }   |

    Scenario: A spare preloads modules, quietly
      Given an executor with { preload: { python: [this, no_such_module] } }
      And a writable skill context
      And the executor is warmed
      When I run the python tool `import sys; return "this" in sys.modules`
      Then the call returns true
      And the result's sandbox.warm is true
      And the result's stdout is ""

  Rule: The executor keeps a few spares, and not for long

    @slow
    Scenario: A call leaves a spare for the next, which retires if none comes
      Given a writable skill context
      When I run the python tool `pass`
      Then 1 spare is waiting
      And within a minute, 0 spares are waiting
      And 0 parents are running

    Scenario: Spares are capped across the executor
      Given an executor with { spares: 2 }
      When a read-only skill context with { env: { POLICY: a } }
      And the executor is warmed
      And a read-only skill context with { env: { POLICY: b } }
      And the executor is warmed
      And a read-only skill context with { env: { POLICY: c } }
      And the executor is warmed
      And a read-only skill context with { env: { POLICY: d } }
      And the executor is warmed
      Then 2 spares are waiting

    Scenario: Spares can be turned off
      Given an executor with { spares: 0 }
      And a writable skill context
      And the executor is warmed
      Then 0 spares are waiting

    Scenario: A spare that dies is replaced, and a call that meets a dead one still runs
      Given a writable skill context
      And the executor is warmed
      When the waiting spare is killed
      Then 1 spare is waiting
      When the waiting spare is killed
      And I run the python tool `return 1`
      Then the call returns 1

    @slow
    Scenario: Closing an executor ends spares that are still starting
      Given a writable skill context
      When executors are closed at each moment of a spare's start
      Then no process of the host's is left

  Rule: A call sees the same with a spare as without

    Scenario Outline: A spare shows the host's later edits
      Given a <mode> skill context holding "notes.txt" with "first"
      When I run the python tool `import os; print(open("notes.txt").read(), os.path.exists("new.txt"))`
      Then the call prints "first False"
      When the executor is warmed
      And someone runs `rm notes.txt`
      And the file "notes.txt" with "later"
      And the file "new.txt" with "new"
      And I run the python tool `print(open("notes.txt").read(), open("new.txt").read())`
      Then the call prints "later new"
      And the result's sandbox.warm is true

      Examples:
        | mode      |
        | writable  |
        | read-only |

    Scenario: A variable that is read at start-up takes effect though a spare waits
      Given a writable skill context
      And the executor is warmed
      And 1 spare is waiting
      And the call has { env: { TZ: Asia/Tokyo } }
      When I run the python tool `import time; return time.timezone`
      Then the call returns -32400

    Scenario: A spare shows a read path that was replaced
      Given a writable skill context with { readPaths: ["{skill}"] }
      And the executor is warmed
      Then 1 spare is waiting
      When someone runs `rm -r {skill}; mkdir {skill}`
      And the file "{skill}/x" with "new"
      And I run the python tool `print(open("{skill}/x").read())`
      Then the call prints "new"

    Scenario Outline: A call sees a directory that was replaced while a spare waited
      Given a <mode> skill context holding "notes.txt" with "first"
      When I run the python tool `import os; print(open("notes.txt").read(), os.path.exists("new.txt"))`
      Then the call prints "first False"
      When the executor is warmed
      Then 1 spare is waiting
      When someone runs `cd /; rm -r {sandbox}; mkdir {sandbox}`
      And the file "notes.txt" with "later"
      And the file "new.txt" with "new"
      And I run the python tool `print(open("notes.txt").read(), open("new.txt").read())`
      Then the call prints "later new"

      Examples:
        | mode      |
        | writable  |
        | read-only |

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
      And host.meanwhile() runs `mv {sandbox} {outside}/backup; mv {outside}/next {sandbox}`
      When I run the python tool `open("notes.txt", "a").write("!"); host.meanwhile()`
      Then the call fails with "conflict"
      And "notes.txt" holds "host"
