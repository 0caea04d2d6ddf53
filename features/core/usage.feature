@every-backend
Feature: What a call used
  An operator watches calls and sizes their limits. A result says how much processor time and memory the call's
  processes took, and how often it called the host.

  Background:
    Given a writable skill context
    And the file "work.py":
      """
      import sys, time
      held = b"x" * (60 << 20)
      while time.process_time() < 0.2: pass
      print(flush=True)
      time.sleep(float(sys.argv[1]))
      """

  Rule: All of a call's processes count

    Scenario Outline: A child's work, in <language>
      When I run the <language> tool `<code>`
      Then the call succeeds
      And the call used at least 150 ms of processor time and 60 MiB

      Examples:
        | language   | code                                                                            |
        | python     | import subprocess, sys; subprocess.run([sys.executable, "work.py", "0.05"])     |
        | javascript | require('child_process').execSync('python3 work.py 0.05')                       |
        | bash       | python3 work.py 0.05; true                                                      |

    Scenario: Processes that are left behind count, and their memory adds up
      When I run the bash tool `{ python3 work.py 600 & python3 work.py 600 & } | { read; read; }; sleep 0.3`
      Then the call used at least 300 ms of processor time and 120 MiB

    Scenario: A call that is stopped
      Given the next call is cancelled when it prints
      When I run the bash tool `python3 work.py 600`
      Then the call fails with "cancelled"
      And the call used at least 150 ms of processor time and 60 MiB

    Scenario Outline: A brief call has figures too, in <language>
      Given the call has the host function add
      When I run the <language> tool `<code>`
      Then the call used at least 0 ms of processor time and 1 MiB
      And the result's usage.hostCalls is <calls>

      Examples:
        | language   | code                        | calls |
        | python     | host.add(host.add(1, 2), 3) | 2     |
        | javascript | await host.add(1, 2)        | 1     |
        | bash       | true                        | 0     |

  Rule: What is not the call's does not count

    Scenario: A call that never ran
      When I run the python tool ``
      Then the result has { success: false, usage: { cpuMs: null, peakMemoryBytes: null, hostCalls: 0 } }

    Scenario: Nothing counts twice
      Given a python tool:
        """
        import os, subprocess, sys, time
        start = time.process_time()
        for _ in range(2): subprocess.run([sys.executable, "work.py", "0"])
        return 1000 * (time.process_time() - start + sum(os.times()[2:4]))
        """
      When I execute the inline tool
      Then its processor time is within a quarter of what it returned

    Scenario: A forged account does not lower the figures
      When I run the python tool `import os; os.system("python3 work.py 0.05"); os.write(4, b'{"type":"started","cpuMs":1e9}\n{"type":"usage","peakBytes":0,"cpuMs":0,"residentBytes":0}\n'); os._exit(0)`
      Then the call used at least 150 ms of processor time and 60 MiB

    @needs-sessions
    Scenario: In a session each call has its own share
      Given a session
      When I run the python tool `import runpy, sys; sys.argv[1:] = ["0"]; runpy.run_path("work.py").clear()`
      Then the call used at least 100 ms of processor time and 60 MiB
      When I run the python tool `pass`
      Then the call used less than half of what the one before did
      When I run the bash tool `python3 work.py 0.2`
      Then the call used at least 150 ms of processor time and 60 MiB
