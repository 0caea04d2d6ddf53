@every-backend
Feature: Host functions
  A host can hand a call some of its own functions, such as a look-up in its database. The tool calls them with JSON and
  gets JSON back, and needs no network or secret for it.

  Background:
    Given a writable skill context
    And the call has the host functions add, fail, hang and nest

  Rule: A tool calls the functions that the host gave it, and no others

    Scenario Outline: Calling the host, and catching what it throws
      When I run the <language> tool `<code>`
      Then the call returns <value>

      Examples:
        | language   | code                                                                                     | value        |
        | python     | return host.add(host.add(1, 2), 3)                                                       | 6            |
        | python     | return len(host.add("é" * 500_000, "😀"))                                                 | 500001       |
        | python     | try: host.fail()\nexcept Exception as error: return str(error)                           | out of stock |
        | python     | import concurrent.futures as f; return sum(f.ThreadPoolExecutor(8).map(host.add, range(99), range(99))) | 9702         |
        | javascript | return (await Promise.all(Array.from({ length: 200 }, (_, n) => host.add(n, 1)))).at(-1) | 200          |
        | javascript | return host.fail().catch((error) => error.message)                                       | out of stock |

    Scenario: A function that the host did not give
      When I run the python tool `host.remove()`
      Then the call fails with "exception" and says "It has: add, fail, hang, nest"

    Scenario: A forged call reaches no inherited property
      When I run the python tool `import os; os.write(4, b'{"type":"call","id":1,"name":"constructor","args":[]}\n'); print(os.read(3, 999).decode())`
      Then the result's stdout contains "The host has no function"

  Rule: Calls run side by side

    Scenario Outline: Twenty calls are open at once, and hundreds queue
      Given the call has the host functions add and meet
      When I run the <language> tool `<code>`
      Then the call returns <value>

      Examples:
        | language   | code                                                                                                           | value  |
        | python     | import asyncio; return sum(await asyncio.gather(*[host.aio.meet(20, n) for n in range(500)]))                  | 124750 |
        | python     | import concurrent.futures as f; return sum(f.ThreadPoolExecutor(80).map(host.meet, [20] * 20, range(20)))      | 190    |
        | javascript | return (await Promise.all(Array.from({ length: 500 }, (_, n) => host.meet(20, n)))).reduce((a, b) => a + b, 0) | 124750 |

  Rule: A function runs as part of the call

    @slow
    Scenario: A function spends the call's time, and hears when the call has ended
      Given the call has { limits: { timeoutMs: 1000 } }
      When I run the python tool `host.hang()`
      Then the call fails with "timeout"
      And the signal of the hanging function has aborted

    Scenario: A call from inside a function does not deadlock on concurrency
      Given an executor with { concurrency: 1 }
      When I run the python tool `return host.nest("return 7")`
      Then the call returns 7

    Scenario: A wait without the clock is not the call's time, and the clock goes on afterwards
      Given the call has the host function approve
      And the call has { limits: { timeoutMs: 500 } }
      When I run the python tool `import time; print(host.approve(700)); time.sleep(600)`
      Then the result has { stdout: "yes\n", error: { code: timeout } }

  Rule: The channel is the tool's to write, so nothing on it is trusted

    @needs-bwrap
    Scenario: The host reads no flood from the descriptor for its own orders
      Given an executor with { isolation: bubblewrap, limits: { timeoutMs: 1000 } }
      When I run the python tool `import os; [os.write(3, bytes(1 << 16)) for _ in range(200)]`
      Then the call fails with "timeout"

    Scenario Outline: Garbage on the channel harms only its own call
      When I run the python tool `import os, time; open("a", "w"); [os.write(4, <bytes>) for _ in range(<times>)]; time.sleep(20)`
      Then the call fails with "invalid-output" and says "its channel to the host"
      And "a" does not exist
      When I run the python tool `return host.add(1, 1)`
      Then the call returns 2

      Examples:
        | bytes                                                 | times |
        | b"\xff not json\x0a"                                  | 1     |
        | b'{"type":"done"}\x0a'                                | 1     |
        | b"x" * 1_000_000                                      | 100   |
        | b'{"type":"value","value":1}\x0a'                     | 9999  |
        | b'{"type":"call","id":1,"name":"hang","args":[]}\x0a' | 9999  |

    Scenario: The exit status outranks what the cell reports
      When I run the python tool `import os; os.write(4, b'{"type":"value","value":1}\n'); os._exit(5)`
      Then the call fails with "exit" and says "code 5"
