@every-backend
Feature: Running a tool
  Start here. A tool is a piece of code, a skill context is the directory that it works in, and an executor runs the one
  in the other. Each call gives one result, whether the tool succeeds, fails or runs out of time.

  Background:
    Given a writable skill context

  Rule: A tool takes input and gives a value

    Scenario: A tool gets input, arguments, stdin and variables, and gives a value
      Given a python tool:
        """
        import json, os, sys
        print("out")
        print("err", file=sys.stderr)
        return [input_data, json.load(open(os.environ["TOOL_INPUT"])), sys.argv[1:], input(), os.environ["MODE"]]
        """
      And the call has { input: { name: Ada }, args: [-v, "a b"], stdin: "line\n", env: { MODE: fast } }
      When I execute the inline tool
      Then the call returns [{ name: Ada }, { name: Ada }, [-v, "a b"], line, fast]
      And the result's stdout is "out\n"
      And the result's stderr is "err\n"
      And the result's exitCode is 0
      And the result is plain JSON

    @slow
    Scenario Outline: An entry function is called with the input, and the main block stays out of the way
      Given a python tool `<code>`
      And the tool has { entry: run }
      And the call has { input: 20 }
      When I execute the inline tool
      Then the call returns <value>

      Examples:
        | code                                                         | value |
        | def run(n): return n + 1\nif __name__ == "__main__": exit(9) | 21    |
        | async def run(n): return n + 2                               | 22    |
        | def run(): return 3                                          | 3     |

    @slow
    Scenario: An entry that the code does not define
      Given a python tool `x = 1`
      And the tool has { entry: run }
      When I execute the inline tool
      Then the call fails with "invalid-tool" and says "no function named "run""

  Rule: A tool may be a script on disk

    Scenario: A script imports its sibling and reads its skill's assets, and leaves no bytecode
      Given the file "{skill}/scripts/helper.py" with "NAME = 'sibling'"
      And the file "{skill}/assets/x" with "asset"
      And the file "local.py" with "NAME = 'local'"
      And the file "{skill}/scripts/main.py":
        """
        import os, helper, local
        if __name__ == "__main__":
            print(helper.NAME, local.NAME, open(os.path.dirname(__file__) + "/../assets/x").read(), os.environ["SKILL_DIR"])
        """
      And the tool is { root: "{skill}", script: "scripts/main.py" }
      And the call has { readPaths: ["{skill}"] }
      When I execute the inline tool
      Then the call prints "sibling local asset {skill}"
      And "{skill}/scripts/__pycache__" does not exist
      And the sandbox holds only "local.py"

    Scenario: A script inside the sandbox
      Given the file "tools/main.py" with "import os; return os.path.samefile(os.environ['SKILL_DIR'], 'tools')"
      And the tool is { root: "{sandbox}/tools", script: main.py }
      When I execute the inline tool
      Then the call returns true

  Rule: The result says how the tool ended, and the tracker keeps a record

    Scenario Outline: Ways to end well
      When I run the python tool `<code>`
      Then the call returns null

      Examples:
        | code                    |
        | import sys; sys.exit(0) |
        | import os; os._exit(0)  |
        | return                  |

    @slow
    Scenario Outline: Ways to end badly
      When I run the python tool `<code>`
      Then the call fails with "<error>" and says "<words>"
      And the result's exitCode is <status>

      Examples:
        | code                                | error     | words    | status |
        | input()                             | exception | EOFError | 1      |
        | import sys; sys.exit(3)             | exit      | code 3   | 3      |
        | import sys; sys.exit(139)           | exit      | code 139 | 139    |
        | import sys; sys.exit("no good")     | exit      | no good  | 1      |
        | import ctypes; ctypes.string_at(0)  | exit      | SIGSEGV  | null   |
        | import os; os.kill(os.getpid(), 15) | exit      | SIGTERM  | null   |

    @slow
    Scenario: The tracker records every call, refused ones too
      When I run the python tool `open("a.txt", "w")`
      And I run the python tool ` `
      Then the tracker's records are [{ success: true, committed: true }, { success: false, errorCode: invalid-tool }]

  Rule: A call ends when its time is up

    @slow
    Scenario: A time-out ends the whole tree and keeps the output so far
      Given a python tool:
        """
        import signal, subprocess
        subprocess.Popen(["sleep", "300"])
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print("step 1", end="")
        while True: pass
        """
      And the call has { limits: { timeoutMs: 1500 } }
      When I execute the inline tool
      Then the call fails with "timeout" and says "timed out after 1500 ms"
      And the result's stdout is "step 1"
      And no process runs "sleep 300"

    @slow
    Scenario: A tool can lower a limit
      Given a python tool `import time; time.sleep(60)`
      And the tool has { limits: { timeoutMs: 100 } }
      When I execute the inline tool
      Then the call fails with "timeout" and says "after 100 ms"

    Scenario: A tool cannot raise a limit
      Given an executor with { limits: { timeoutMs: 100 } }
      And a python tool `import time; time.sleep(60)`
      And the tool has { limits: { timeoutMs: 90000 } }
      When I execute the inline tool
      Then the call fails with "timeout" and says "after 100 ms"

    @slow
    Scenario: Interpreter start-up is not charged to the tool
      Given the file "{skill}/sitecustomize.py" with "import time; time.sleep(2)"
      And a python tool `import sys; return "sitecustomize" in sys.modules`
      And the call has { limits: { timeoutMs: 1500 }, readPaths: ["{skill}"], env: { PYTHONPATH: "{skill}" } }
      When I execute the inline tool
      Then the call returns true

    @slow
    Scenario: A call that ends just as its limit falls has one outcome, and the files agree
      Then calls that write a file and end close to their limit keep it exactly when they succeed

  Rule: The host can cancel a call

    Scenario: A running call can be cancelled at any time
      Given a python tool `import subprocess; print("go"); subprocess.run(["sleep", "300"])`
      When I start the inline tool, and it prints
      Then a process runs "sleep 300"
      When I cancel the running call
      Then the call fails with "cancelled"
      And no process runs "sleep 300"

    Scenario: A call can be cancelled from its onOutput
      Given a python tool `import subprocess; print("go"); subprocess.run(["sleep", "300"])`
      And the next call is cancelled when it prints
      When I execute the inline tool
      Then the call fails with "cancelled"
      And no process runs "sleep 300"

    Scenario: A call that was cancelled beforehand runs nothing
      Given a python tool `print("ran")`
      And the next call is cancelled already
      When I execute the inline tool
      Then the call fails with "cancelled"
      And the result's stdout is ""

  Rule: A tool finishes as a program does, and then nothing of it lives on

    Scenario: Unclosed files, atexit hooks and threads all finish, as under plain python
      Given a python tool:
        """
        import atexit, gzip, threading, time, zipfile
        file = open("unclosed.txt", "w"); file.write("kept")
        packed = gzip.open("a.gz", "wt"); packed.write("packed")
        archive = zipfile.ZipFile("a.zip", "w"); archive.writestr("inner", "zipped")
        atexit.register(lambda: open("atexit.txt", "w").write("ran"))
        threading.Thread(target=lambda: (time.sleep(0.1), open("thread.txt", "w").write("ran"))).start()
        """
      When I execute the inline tool
      Then "unclosed.txt" holds "kept"
      And "atexit.txt" holds "ran"
      And "thread.txt" holds "ran"
      When I run the python tool `import gzip, zipfile; print(gzip.open("a.gz").read(), zipfile.ZipFile("a.zip").read("inner"))`
      Then the call prints "b'packed' b'zipped'"

    Scenario: A grandchild in a new session neither holds the call up nor outlives it
      Given a python tool:
        """
        import subprocess
        subprocess.run(["sh", "-c", "sleep 300 &"], start_new_session=True)
        return "done"
        """
      When I execute the inline tool
      Then the call returns done
      And no process runs "sleep 300"

    Scenario Outline: What a library holds open is closed as under plain python
      When I run the python tool `<code>`
      Then the call succeeds
      And the sandbox holds only "<files>"
      When I run the python tool `<check>`
      Then the call prints "kept"

      Examples:
        | code | files               | check                                                                                                |
        | import sqlite3; db = sqlite3.connect("a.db"); db.executescript("pragma journal_mode=wal; create table kept (x)") | a.db                | import sqlite3; print(*sqlite3.connect("a.db").execute("select name from sqlite_master").fetchone()) |
        | import dbm.dumb, shelve; s = shelve.Shelf(dbm.dumb.open("a"), writeback=True); s["k"] = []; s["k"].append("kept") | a.bak, a.dat, a.dir | import dbm.dumb, shelve; print(*shelve.Shelf(dbm.dumb.open("a", "r"))["k"])                          |
        | import ctypes; c = ctypes.CDLL(None); c.fopen.restype = ctypes.c_void_p; c.fputs(b"kept", ctypes.c_void_p(c.fopen(b"a", b"w"))) | a                   | print(open("a").read())                                                                              |
