@every-backend
Feature: Memory, process and write limits
  Limits keep a runaway tool from taking the machine with it. Each holds for all of a call's processes together, for
  root too, and the error names the limit that was passed.

  Background:
    Given a writable skill context

  Rule: A tool that passes a limit is stopped, and nothing of it lands

    @needs-bash @slow
    Scenario Outline: A limit stops a tool that succeeds without it
      Given a <language> tool `<code>`
      And the call has { limits: { <limit>: <value> } }
      When I execute the inline tool
      Then the call fails with "<error>" and says "<limit>"
      And the result's error.limit is <limit>
      And the sandbox holds only ""
      When the call has { limits: {} }
      And I execute the inline tool
      Then the call succeeds

      Examples: Memory
        | language   | limit          | value     | error         | code                                                                                |
        | python     | maxMemoryBytes | 67108864  | out-of-memory | x = bytearray(500_000_000)                                                          |
        | python     | maxMemoryBytes | 67108864  | out-of-memory | import time; x = [(b"x" * 5_000_000, time.sleep(0.02)) for _ in range(25)]          |
        | python     | maxMemoryBytes | 67108864  | out-of-memory | import os, time; os.fork(); os.fork(); x = b"x" * 30_000_000; time.sleep(1.5)       |
        | python     | maxMemoryBytes | 67108864  | out-of-memory | import mmap, time; x = [mmap.mmap(-1, 20_000_000) for _ in range(8)]; [(m.write(bytes(len(m))), m.madvise(mmap.MADV_DONTNEED)) for m in x]; time.sleep(1.5) |
        | python     | maxMemoryBytes | 67108864  | out-of-memory | import os, time; fd = os.memfd_create("x"); [os.write(fd, bytes(5_000_000)) for _ in range(30)]; time.sleep(1.5) |
        | javascript | maxMemoryBytes | 134217728 | out-of-memory | const x = []; for (let i = 0; i < 300; i++) x.push(new Array(125000).fill(i + 0.5)) |
        | javascript | maxMemoryBytes | 134217728 | out-of-memory | Buffer.alloc(800e6)                                                                 |

      Examples: Processes
        | language | limit        | value | error | code                                        |
        | bash     | maxProcesses | 8     | limit | for i in {1..20}; do sleep 1.5 & done; wait |

      Examples: Writes
        | language   | limit         | value   | error | code                                                                                         |
        | python     | maxWriteBytes | 1000000 | limit | open("big", "wb").write(bytes(3_000_000))                                                    |
        | python     | maxWriteBytes | 1000000 | limit | for n in range(9): open(f"f{n}", "wb").write(bytes(300_000))                                 |
        | python     | maxWriteBytes | 1000000 | limit | import os; [open(p + "/f", "wb").write(bytes(600_000)) for p in (".", os.environ["TMPDIR"])] |
        | python     | maxWriteBytes | 1000000 | limit | import tempfile, time; x = [tempfile.TemporaryFile() for _ in range(5)]; [f.write(bytes(600_000)) for f in x]; time.sleep(1.5) |
        | javascript | maxWriteBytes | 1000000 | limit | require('fs').writeFileSync('big', Buffer.alloc(3e6))                                        |
        | bash       | maxWriteBytes | 1000000 | limit | head -c 3000000 /dev/zero > big                                                              |

    @slow
    Scenario Outline: A limit holds while the host blocks its event loop
      Given the host blocks its event loop for 2000 ms when the tool prints
      And a python tool `import os, time; print("go"); <code>; time.sleep(1); open("late", "w"); print("late")`
      And the call has { limits: { <limit>: <value> } }
      When I execute the inline tool
      Then the result's error.limit is <limit>
      And the result's stdout lacks "late"
      And the sandbox holds only ""
      When the call has { limits: {} }
      And I execute the inline tool
      Then "late" holds ""

      Examples:
        | limit          | value    | code                                                          |
        | timeoutMs      | 300      | pass                                                          |
        | maxMemoryBytes | 67108864 | os.fork(); os.fork(); x = b"x" * 30_000_000                   |
        | maxProcesses   | 4        | [os.fork() for _ in range(3)]                                 |
        | maxWriteBytes  | 1000000  | [open(f"f{n}", "wb").write(bytes(300_000)) for n in range(9)] |

  Rule: A tool that stays within its limits is left alone

    Scenario: JavaScript starts and runs under 256 MiB
      Given an executor with { limits: { maxMemoryBytes: 268435456 } }
      When I run the typescript tool `import fs from 'node:fs/promises'; await fs.readdir('.'); return Buffer.alloc(50e6, 1).length as number`
      Then the call returns 50000000

    @slow
    Scenario: Pages that processes share are counted once
      Given a python tool `import os, time; x = b"x" * 60_000_000; os.fork(); os.fork(); time.sleep(0.4)`
      And the call has { limits: { maxMemoryBytes: 134217728 } }
      When I execute the inline tool
      Then the call succeeds

    @slow
    Scenario: Scratch files that vanish as they are measured do not count as large
      Given a python tool:
        """
        import os, time
        os.chdir(os.environ["TMPDIR"])
        end = time.monotonic() + 4
        while time.monotonic() < end:
            with open("brief", "wb") as file: file.write(b"x")
            os.remove("brief")
        """
      When I execute the inline tool
      Then the call succeeds

    @slow
    Scenario: A folder that a tool has closed stays closed
      Given a python tool:
        """
        import os, time
        os.mkdir("shut", 0)
        end, modes = time.monotonic() + 1, set()
        while time.monotonic() < end: modes.add(os.stat("shut").st_mode & 0o777)
        os.rmdir("shut")
        return list(modes)
        """
      When I execute the inline tool
      Then the call returns [0]

  Rule: A tool cannot hide what it uses

    @slow
    Scenario Outline: A folder that cannot be listed hides no writes while the tool runs
      Given a python tool:
        """
        import os, time
        os.chdir(<place>)
        os.mkdir("shut", 0o300)
        for n in range(60):
            open(f"shut/{n}", "wb").write(bytes(600_000))
            time.sleep(0.025)
        for n in range(60): os.remove(f"shut/{n}")
        """
      And the call has { limits: { maxWriteBytes: 1000000 } }
      When I execute the inline tool
      Then the call fails with "limit" and says "maxWriteBytes"
      When the call has { limits: {} }
      And I execute the inline tool
      Then the call succeeds

      Examples:
        | place                |
        | "."                  |
        | os.environ["TMPDIR"] |

    Scenario: A program that cannot be read hides no memory
      Given a python tool:
        """
        import os, shutil, sys
        copy = shutil.copy(os.path.realpath(sys.executable), os.environ["TMPDIR"])
        os.chmod(copy, 0o111)
        code = "import os, time; fd = os.memfd_create('x'); [os.write(fd, bytes(5_000_000)) for _ in range(30)]; time.sleep(1.5)"
        os.execve(copy, [sys.executable, "-c", code], {"LD_LIBRARY_PATH": sys.base_prefix + "/lib"})
        """
      And the call has { limits: { maxMemoryBytes: 67108864 } }
      When I execute the inline tool
      Then the call fails for its memory, or for hiding it
