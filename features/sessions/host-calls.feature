@needs-sessions
Feature: Host functions in a session
  Calls to the host run side by side in a session too, and none of them reaches into a later call.

  Background:
    Given a writable skill context
    And the call has the host functions echo, meet, wait, hang and approve
    And a session

  Rule: Calls that run side by side leave nothing behind

    Scenario: A checkpoint is made after them
      When I run the python tool `import asyncio, os; got = await asyncio.gather(*[host.aio.meet(20, b"a") for _ in range(100)])`
      And I run the python tool `os._exit(1)`
      Then the result has { state: restored }
      When I run the python tool `return [len(b"".join(got)), await host.echo(1)]`
      Then the call returns [100, 1]

    @every-backend
    Scenario: A call that is stopped among hundreds of them keeps its variables
      Given the next call is cancelled when it prints
      When I run the python tool `import asyncio; x = 1; all = asyncio.gather(*[host.aio.wait(100, "late") for _ in range(300)], host.aio.hang()); await asyncio.sleep(0); print(); await all`
      Then the result has { state: kept, error: { code: cancelled } }
      When I run the python tool `return [x, *await asyncio.gather(host.aio.wait(150, 2), host.aio.echo(3)), host.echo(4)]`
      Then the result has { state: kept, value: [1, 2, 3, 4], stderr: "" }

    Scenario: An answer for an interpreter that has died does not reach the next one
      When I run the javascript tool `host.wait(600, 'stale'); await host.echo(1); process.abort()`
      And I run the javascript tool `return host.wait(900, 'fresh')`
      Then the call returns "fresh"

    Scenario: Each call's functions run in that call's async context
      Then calls that are made in the stores "a, b, c" find those in their functions
      Given no session
      Then calls that are made in the stores "a, b, c" find those in their functions

    Scenario: A task that still waits when its call ends gets an error
      When I run the python tool `import asyncio; task = asyncio.create_task(host.aio.hang()); await host.echo(1)`
      And I run the python tool `await task`
      Then the call fails with "exception" and says "ended before the host answered"

  Rule: A function can stop the call's clock

    Scenario: The wait is not the call's time, and the clock goes on afterwards
      When I run the python tool `import time`
      Given the call has { limits: { timeoutMs: 400 } }
      When I run the python tool `return host.approve(600)`
      Then the call returns "yes"
      When I run the python tool `print(host.approve(50)); time.sleep(600)`
      Then the result has { state: kept, stdout: "yes\n", error: { code: timeout } }

    Scenario: A host that blocks its event loop after the wait does not count the wait either
      When I run the python tool `import time`
      Given the call has { limits: { timeoutMs: 400 } }
      And the host blocks its event loop for 500 ms when the tool prints
      When I run the python tool `print(host.approve(500))`
      Then the call succeeds
