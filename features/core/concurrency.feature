@every-backend
Feature: Many calls at once
  An executor runs as many calls side by side as its concurrency allows. The rest wait in a queue, so a host can hand
  over any number without flooding the machine.

  Rule: Waiting costs a call none of its time limit

    @slow
    Scenario: Calls past the concurrency queue, and their clock starts when they run
      Given an executor with { concurrency: 1, limits: { timeoutMs: 2000 } }
      And a writable skill context
      And a python tool `import time; start = time.time(); time.sleep(0.8); return [start, time.time()]`
      Then 4 calls at once succeed one after another, and the last waits longer than its limit

  Rule: A call can leave the queue

    Scenario: A queued call can be cancelled
      Given an executor with { concurrency: 1 }
      And a writable skill context
      And a python tool `import subprocess; print("go"); subprocess.run(["sleep", "300"])`
      When I start the inline tool, and it prints
      And the next call is cancelled after 50 ms
      And I run the python tool `pass`
      Then the call fails with "cancelled"
      But a process runs "sleep 300"
      When I cancel the running call
      And I run the python tool `pass`
      Then the call succeeds
