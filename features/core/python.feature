@every-backend
Feature: Python tools
  A Python tool is a script as people and models write it, with return and await allowed at its top level. Its input is
  in input_data, and it has the whole standard library and the interpreter's packages.

  Background:
    Given a writable skill context

  Rule: The code runs as it was written

    Scenario: A top-level return leaves the rest a script
      Given a python tool:
        """
        "The docstring."
        from __future__ import annotations
        from math import *
        import dataclasses, pickle

        @dataclasses.dataclass
        class Point:
            x: int

        count = 0
        def bump():
            global count
            count += 1

        for row in range(3):
            for column in range(3):
                try:
                    bump()
                    if row == 1:
                        return [__doc__, __name__, floor(pi), count, pickle.loads(pickle.dumps(Point(5)))]
                except BaseException:
                    print("swallowed")
                finally:
                    print(row, end="")
        print("unreachable")
        """
      When I execute the inline tool
      Then the call returns [The docstring., __main__, 3, 4, { x: 5 }]
      And the result's stdout is "0001"

    Scenario: String literals reach the interpreter untouched, and no guard reads them
      Given a python tool:
        """
        print(r"\n\\", '"', "'", "${x} `y` $(z)", "rm -rf /", "import os")
        """
      When I execute the inline tool
      Then the call prints "\n\\ " ' ${x} `y` $(z) rm -rf / import os"

    @slow
    Scenario Outline: Code that has been through a chat, an editor or a template literal
      Given the tool is { code: <code> }
      When I execute the inline tool
      Then the call returns <value>

      Examples:
        | code                                                       | value       |
        | "\\n    if True:\\n        return 1\\n  "                  | 1           |
        | "x = '''a\\n    b'''\\nreturn x"                           | "a\\n    b" |
        | "# coding: latin-1\\nreturn 'é'"                           | é           |
        | "```python\\nreturn 2\\n```"                               | 2           |
        | "\uFEFF#!/usr/bin/env python3\r\\nx = 3\r\\nreturn x\r\\n" | 3           |

    @slow
    Scenario: 300 KB of code and 20 MB of input
      Given the tool is { code: "{50,000 × x = 1\n}return len(input_data)" }
      And the call has { input: {20,000,000 × x} }
      When I execute the inline tool
      Then the call returns 20000000

  Rule: What a tool returns arrives as JSON, exactly or not at all

    Scenario Outline: Values have one JSON form
      When I run the python tool `import datetime, decimal, pathlib; return <python>`
      Then the call returns <json>

      Examples:
        | python                                     | json                       |
        | {3, 1, 2}, {1: None}                       | [[1, 2, 3], { "1": null }] |
        | datetime.date(2024, 2, 29)                 | "2024-02-29"               |
        | decimal.Decimal("0.10"), pathlib.Path("a") | ["0.10", a]                |
        | 2**53, 0.1, "😀"                            | [9007199254740992, 0.1, 😀] |

    @slow
    Scenario Outline: A value with no exact JSON form is refused by its path, and nothing is kept
      When I run the python tool `open("a", "w"); loop = []; loop.append(loop); return <python>`
      Then the call fails with "invalid-output" and says "<words>"
      And "a" does not exist

      Examples:
        | python                      | words                           |
        | {"rows": [1, float("nan")]} | value.rows[1]: NaN              |
        | {"id": 2**53 + 1}           | value.id: an integer            |
        | [b"bytes"]                  | value[0]: a value of type bytes |
        | {1: "a", "1": "b"}          | two keys                        |
        | loop                        | cyclic                          |

    @slow
    Scenario Outline: A value past a stated limit
      When I run the python tool `<code>`
      Then the call fails with "limit"
      And the result's error.limit is <limit>

      Examples:
        | code                                             | limit      |
        | return "x" * (16 * 2**20 + 1)                    | valueBytes |
        | x = []\nfor _ in range(60): x = [x, x]\nreturn x | valueBytes |
        | x = []\nfor _ in range(200): x = [x]\nreturn x   | depth      |

  Rule: An error is told in the tool's own lines

    @slow
    Scenario: A traceback has the true line, and no frame of ours
      Given a python tool:
        """
        import asyncio

        def fail():
            if False: return


            raise ValueError("on seven")
        await asyncio.sleep(0)
        return fail()
        """
      When I execute the inline tool
      Then the call fails with "exception" and says "ValueError: on seven"
      And the traceback's frames are "tool.py:9, tool.py:7"
      And the result's error.traceback contains "raise ValueError("on seven")"

    Scenario: A syntax error has its line and column
      Given the tool is { code: "x = 1\nreturn (1 +* 2)" }
      When I execute the inline tool
      Then the call fails with "exception" and says "(line 2, column 12)"

    @slow
    Scenario: A file in the sandbox that is named like a library does not break the runner
      Given the file "traceback.py" with "raise SystemExit(7)"
      When I run the python tool `1 / 0`
      Then the call fails with "exception" and says "ZeroDivisionError"

  Rule: Libraries, threads and worker processes work in the sandbox

    @slow
    Scenario: The standard library works
      Given a python tool:
        """
        import asyncio, datetime, getpass, mimetypes, os, shutil, sqlite3, ssl, subprocess, sys, tempfile, threading, zoneinfo
        thread = threading.Thread(target=asyncio.run, args=[asyncio.sleep(0)]); thread.start(); thread.join()
        with sqlite3.connect("data.db") as db: db.execute("create table t (x)")
        with tempfile.NamedTemporaryFile("w", delete=False) as file: file.write("moved")
        os.replace(file.name, "moved.txt")
        shutil.copy2("moved.txt", "copy.txt")
        ssl.create_default_context()
        child = subprocess.run(["python3", "-c", "import sys; print(sys.version)"], capture_output=True, text=True)
        offset = datetime.datetime(2024, 1, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")).utcoffset()
        return [child.stdout.strip() == sys.version, child.stderr, str(offset), bool(getpass.getuser()), mimetypes.guess_type("a.png")[0]]
        """
      When I execute the inline tool
      Then the call returns [true, "", "9:00:00", true, image/png]
      And the changes are "added copy.txt, added data.db, added moved.txt"

    @needs-pandas @slow
    Scenario: pandas reads a CSV and matplotlib saves a PNG
      Given an executor with { interpreters: { python: /usr/bin/python3 } }
      And the file "sales.csv":
        """
        month,units
        1,10
        2,32
        """
      And a python tool:
        """
        import matplotlib.pyplot as plot, pandas
        table = pandas.read_csv("sales.csv")
        table.plot(x="month"); plot.savefig("chart.png")
        return [table.units.sum(), table.units.mean(), table.units.values]
        """
      And the call has { limits: { timeoutMs: 100000 } }
      When I execute the inline tool
      Then the call returns [42, 21, [10, 32]]
      And the changes are "added chart.png"

    @slow
    Scenario Outline: multiprocessing runs the tool's own functions
      Given a python tool:
        """
        import multiprocessing
        def scale(n): return n * input_data
        if __name__ == "__main__":
            context = multiprocessing.get_context(<method>)
            with context.Pool(2) as pool, context.Manager() as manager:
                return list(manager.list(pool.map(scale, [1, 2, context.Value("i", 3).value])))
        """
      And the call has { input: 10 }
      When I execute the inline tool
      Then the call returns [10, 20, 30]

      Examples:
        | method  |
        | None    |
        | "spawn" |

    @slow
    Scenario: A worker's call to the host fails in the tool, with its reason
      Given a python tool:
        """
        import multiprocessing
        def ask(n): return host.add(n, n)
        with multiprocessing.Pool(1) as pool: pool.map(ask, [1])
        """
      And the call has the host functions add, fail, hang and nest
      When I execute the inline tool
      Then the call fails with "exception" and says "HostError: Only the tool's main process"
      And the result's error.traceback contains "pool.map(ask, [1])"

    @needs-pandas @slow
    Scenario: NumPy's thread pool fits small limits
      Given an executor with { interpreters: { python: /usr/bin/python3 }, limits: { maxProcesses: 1, maxMemoryBytes: 268435456 } }
      When I run the python tool `import numpy, os; a = numpy.ones((500, 500)); return [(a @ a)[0, 0], int(os.environ["OPENBLAS_NUM_THREADS"]) <= 4]`
      Then the call returns [500, true]

    Scenario Outline: Each thread's stack counts against the memory that a tool may reserve
      Given a python tool:
        """
        import threading
        threading.stack_size(<stack>)
        done = threading.Event()
        for _ in range(100): threading.Thread(target=done.wait, daemon=True).start()
        """
      And the call has { limits: { maxMemoryBytes: 134217728 } }
      When I execute the inline tool
      Then <outcome>

      Examples:
        | stack   | outcome                                                       |
        | 8 << 20 | the call fails with "out-of-memory" and says "another thread" |
        | 1 << 20 | the call succeeds                                             |
