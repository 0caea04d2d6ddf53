@every-backend @needs-sessions
Feature: What goes wrong in a session ends the call, not the work before it
  An hour's work must not go with one runaway loop. Where it cannot be saved, the result's state says so.

  Background:
    Given a writable skill context

  Rule: An interrupted call keeps its variables

    Scenario Outline: A time-out in <language>: <code>
      Given a session
      When I run the <language> tool `<first>`
      Given the call has { limits: { timeoutMs: 300 } }
      When I run the <language> tool `<code>`
      Then the result has { state: kept, exitCode: null, error: { code: timeout } }
      Given the call has { limits: {} }
      When I run the <language> tool `<last>`
      Then the call prints "2"
      And no process runs "sleep 600"

      Examples:
        | language   | first     | code                                                            | last                                                        |
        | python     | x = 1     | x = 2; all(iter(lambda: 1, 0))                                  | print(x)                                                    |
        | python     | x = 1     | import os; x = 2; os.system("sleep 600")                        | print(x)                                                    |
        | javascript | let x = 1 | x = 2; await null; while (true);                                | console.log(x)                                              |
        | javascript | let x = 1 | for (;;) { x = 2; await new Promise((go) => setTimeout(go, 5)); } | x = 1; await new Promise((go) => setTimeout(go, 50)); console.log(x + 1) |
        | javascript | let x = 1 | x = 2; new (require('async_hooks').AsyncLocalStorage)().enterWith(1); await null; while (true); | console.log(x) |
        | python     | x = 1     | import multiprocessing, time; x = 2; pool = multiprocessing.Pool(2); pool.map(time.sleep, [9] * 9) | print(x) |
        | bash       | x=1       | x=2; while :; do :; done                                        | echo $x                                                     |
        | bash       | x=1       | x=2; sleep 600; x=3                                             | echo $x                                                     |

    Scenario Outline: An interrupted Python has time to clean up: <wait>
      Given a session
      And the next call is cancelled when it prints
      And a python tool:
        """
        import asyncio, time
        try:
            print()
            <wait>
        finally:
            time.sleep(0.25)
            print("cleaned")
        """
      When I execute the inline tool
      Then the result has { state: kept, stdout: "\ncleaned\n" }

      Examples:
        | wait                     |
        | time.sleep(600)          |
        | await asyncio.sleep(600) |

    Scenario: A thread that a stopped call leaves running gets a notice
      Given a session
      And the next call is cancelled when it prints
      When I run the python tool `import threading, time; threading.Thread(target=time.sleep, args=[600]).start(); print(); time.sleep(600)`
      Then the result has { state: kept, notices: ["…threads…"] }

    Scenario: An earlier call's function stops with the call that awaits it, and goes on for others
      Given a session
      When I run the javascript tool `const counts = [0, 0], rest = () => new Promise((go) => setTimeout(go, 5)); async function step(n) { await rest(); counts[n]++; } async function count(n) { for (;;) await step(n); } void count(0)`
      Given the call has { limits: { timeoutMs: 300 } }
      When I run the javascript tool `await count(1)`
      Then the result has { state: kept, notices: ["…never settle…"] }
      Given the call has { limits: {} }
      When I run the javascript tool `const before = [...counts]; while (counts[0] < before[0] + 5) await rest(); return counts[1] - before[1]`
      Then the call returns 0

    Scenario: Threads that wait for the host do not keep a call from stopping
      Given a session
      And the call has the host function hang
      And the call has { limits: { timeoutMs: 500 } }
      When I run the python tool `from concurrent.futures import ThreadPoolExecutor as Pool; pool = Pool(20); [*pool.map(host.hang, range(20))]`
      Then the result has { state: kept, error: { code: timeout } }

    Scenario: A stopped call leaves alone what another language starts meanwhile
      Given a session
      When I run the javascript tool `const fs = require('fs'), home = process.env.HOME, watcher = fs.watch(home, () => { watcher.close(); require('child_process').spawn('sleep', ['601']); fs.writeFileSync(home + '/up', ''); });`
      Given the next call is cancelled when it prints
      When I run the bash tool `: > ~/go; until [[ -e ~/up ]]; do sleep 0.01; done; echo; sleep 600`
      Then a process runs "sleep 601"
      But no process runs "sleep 600"

    Scenario: A module whose loading was cut short is loaded again
      Given the file "slow.js" with "console.log(); while (!globalThis.mayLoad); exports.isWhole = true"
      And a session
      And the next call is cancelled when it prints
      When I run the javascript tool `require('./slow.js')`
      And I run the javascript tool `globalThis.mayLoad = true; return require('./slow.js')`
      Then the call returns { isWhole: true }

    Scenario: A cancelled call loses its writes and its processes, and an earlier call's stay
      Given a session
      When I run the bash tool `sleep 601 &`
      Given the next call is cancelled when it prints
      When I run the python tool `import subprocess, time; x = 1; open("a", "w").close(); subprocess.Popen(["sleep", "602"]); print(); time.sleep(600)`
      Then the result has { state: kept, committed: false, error: { code: cancelled } }
      And a process runs "sleep 601"
      But no process runs "sleep 602"
      When I run the python tool `import os; return [x, os.listdir()]`
      Then the call returns [1, []]

    Scenario: The answer to an interrupted call of the host's reaches no later one
      Given a session
      And the call has the host functions add and hang
      And the call has { limits: { timeoutMs: 300 } }
      When I run the python tool `host.hang()`
      Then the result has { state: kept, error: { code: timeout } }
      And the signal of the hanging function has aborted
      Given the call has { limits: {} }
      When I run the python tool `return host.add(1, 2)`
      Then the call returns 3

    @slow
    Scenario Outline: A host that blocks its event loop judges the call by when it ended
      Given a session
      When I run the python tool `import time`
      Given the call has { limits: { timeoutMs: 500 } }
      And the host blocks its event loop for 1500 ms when the tool prints
      When I run the <language> tool `<code>`
      Then the result has { success: <kept>, committed: <kept>, state: kept }

      Examples:
        | language | code                                      | kept  |
        | python   | print(); time.sleep(0.05); open("a", "w") | true  |
        | python   | print(); time.sleep(1); open("a", "w")    | false |
        | bash     | echo; sleep 1; echo > a; exit 0           | false |

  Rule: An interpreter that has to go is brought back as it was before the call

    Scenario Outline: Python after <what>
      Given a session with { limits: { maxMemoryBytes: 268435456 } }
      When I run the python tool `import ctypes, os, random, signal; x = 1; random.seed(5); coming = random.Random(5).random()`
      Given the call has { limits: { timeoutMs: <ms> } }
      When I run the python tool `x = 2; open("a", "w").close(); <code>`
      Then the result has { state: restored, error: { code: <error>, message: "…<words>…" }, notices: ["…as before this call…"] }
      When I execute the inline tool
      Then the result has { state: restored, error: { code: <error> } }
      Given the call has { limits: {} }
      When I run the python tool `return [x, random.random() == coming, os.listdir()]`
      Then the call returns [1, true, []]
      And the result's state is kept

      Examples:
        | what                  | code                                                          | ms    | error         | words     |
        | an ignored interrupt  | signal.signal(2, signal.SIG_IGN); all(iter(lambda: 1, 0))     | 200   | timeout       | timed out |
        | a segfault            | ctypes.string_at(0)                                           | 30000 | exit          | SIGSEGV   |
        | too much memory       | held = [b"x" * 2**20 for _ in range(400)]                     | 30000 | out-of-memory | memory    |

    Scenario: Python after it has awaited a thread
      Given a session
      When I run the python tool `import asyncio, os; x = await asyncio.to_thread(abs, 1)`
      And I run the python tool `os.abort()`
      Then the result's state is restored

    @needs-oldest-python
    Scenario: Python 3.9 shows, awaits and comes back too
      Given an executor with { interpreters: { python: "{TEST_OLDEST_PYTHON}" } }
      And a session
      When I run the python tool `import asyncio, os; x = await asyncio.sleep(0, 1)`
      And I run the python tool `x = 2; os.abort()`
      And I run the python tool `await asyncio.sleep(0, x)`
      Then the result has { displays: [text: "1"] }

    Scenario: Bash after it is killed
      Given a session
      When I run the bash tool `x=1`
      And I run the bash tool `x=2; kill -9 $$`
      Then the result has { state: restored, error: { code: exit } }
      When I run the bash tool `echo $x`
      Then the call prints "1"

    @slow
    Scenario: The copy that would bring Python back gives way to a call that needs its memory
      Given a session with { limits: { maxMemoryBytes: 268435456 } }
      When I run the python tool `import time; table = bytearray(b"x") * (170 * 2**20)`
      And I run the python tool `table[::4096] = bytes(len(table) // 4096); time.sleep(0.3)`
      Then the result has { success: true, state: kept }

  Rule: What cannot be brought back is said to be lost

    Scenario Outline: <what>
      Given a session
      When I run the bash tool `other=1; echo kept > "$TMPDIR/file"`
      And I run the <language> tool `<first>`
      And I run the <language> tool `<crash>`
      Then the result has { state: lost, error: { code: exit }, notices: ["…variables are gone…"] }
      When I run the <language> tool `<look>`
      Then the result has { value: false, state: kept }
      When I run the bash tool `echo $other $(cat "$TMPDIR/file")`
      Then the call prints "1 kept"

      Examples:
        | what                           | language   | first                                                                             | crash                        | look                            |
        | Node is killed                 | javascript | let x = 1                                                                         | process.kill(process.pid, 9) | return typeof x !== 'undefined' |
        | Python dies while it has threads | python   | import os, threading; x = 1; threading.Thread(target=threading.Event().wait).start() | os.abort()                | return "x" in globals()         |

    Scenario: An interpreter that another call killed is missed at its next call
      Given a session
      When I run the javascript tool `let x = 1; require('fs').writeFileSync(process.env.HOME + '/pid', String(process.pid))`
      And I run the bash tool `kill -9 $(cat ~/pid); sleep 0.1`
      Then the result's state is kept
      When I run the javascript tool `return typeof x`
      Then the result has { value: "undefined", state: lost, notices: ["…SIGKILL…"] }

    Scenario: Something that is no message ends the call only
      Given a session
      When I run the python tool `import os, time; x = 1; os.write(4, b"junk\n"); time.sleep(600)`
      Then the call fails with "invalid-output"
      When I run the python tool `return x`
      Then the call returns 1

    Scenario: A flood of lines that are no messages ends the call at once
      Given a session
      When I run the python tool `import os, time; os.write(4, b"\n" * 1000); time.sleep(600)`
      Then the result has { state: lost, error: { code: invalid-output } }

  Rule: Limits bind the whole session, between calls too

    @slow
    Scenario Outline: A background process that takes too much is ended: <limit>
      Given a session with { limits: <limits> }
      When I run the python tool `x = 1`
      And I run the bash tool `(sleep 0.2; <code>; exec sleep 603) >/dev/null 2>&1 &`
      And the session has no process left but its own
      And I run the python tool `return x`
      Then the result has { value: 1, state: kept, changes: [] }
      And the result's notices contains "<limit>"
      Given a session
      When I run the bash tool `(sleep 0.2; <code>; exec sleep 603) >/dev/null 2>&1 &`
      Then a process runs "sleep 603"

      Examples:
        | limits                        | limit          | code                                                                     |
        | { maxMemoryBytes: 134217728 } | maxMemoryBytes | python3 -c 'import time; a = b"x" * 2**28; time.sleep(2)' \|\| exit      |
        | { maxProcesses: 8 }           | maxProcesses   | for i in {1..12}; do sleep 2 & done; wait                                |
        | { maxWriteBytes: 1000000 }    | maxWriteBytes  | for f in a b ~/c; do head -c 600000 /dev/zero > $f; done; sleep 2        |

    @slow
    Scenario: A thread that goes on writing between calls costs the session
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      And a python tool:
        """
        import os, threading, time
        def fill():
            time.sleep(0.2)
            for n in range(100000):
                with open(os.path.expanduser(f"~/{n}"), "wb") as file: file.truncate(900000)
                time.sleep(0.0001)
        threading.Thread(target=fill).start()
        """
      When I execute the inline tool
      And no process of the host's is left but its parents
      And I run the python tool `pass`
      Then the result has { state: lost }

    Scenario: A call that fails for its own limit hides no breach of the session's
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      And the call has { limits: { maxWriteBytes: 1000 } }
      When I run the bash tool `touch {1..400}; head -c 2000 /dev/zero > out; (sleep 0.01; truncate -s 600000 ~/a ~/b; exec sleep 601) &`
      Then the result has { error: { limit: maxWriteBytes } }
      When the session has no process left but its own
      And I run the bash tool `ls ~`
      Then the call succeeds

    Scenario: Too many processes in a call end that call's
      Given a session with { limits: { maxProcesses: 8 } }
      When I run the bash tool `sleep 601 &`
      And I run the python tool `import subprocess, time; x = 1; held = [subprocess.Popen(["sleep", "602"]) for _ in range(40)]; time.sleep(600)`
      Then the result has { state: kept, error: { code: limit, limit: maxProcesses } }
      And a process runs "sleep 601"
      But no process runs "sleep 602"
      When I run the python tool `return [x, subprocess.call("true")]`
      Then the call returns [1, 0]

    Scenario Outline: An interpreter that starts is not one process too many: <language>
      Given a session with { limits: { maxProcesses: 4 } }
      When I run the bash tool `sleep 601 & sleep 601 & sleep 601 &`
      And I run the <language> tool `return 1`
      Then the result has { value: 1, notices: [] }

      Examples:
        | language   |
        | python     |
        | javascript |

    Scenario: A call that writes too much costs earlier calls nothing, however long the news of it goes on
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      When I run the bash tool `sleep 601 & x=1`
      And I run the bash tool `for f in {1..400}; do head -c 30000 /dev/zero | tee ~/$f > $f; done; sleep 600` 6 times
      Then the result has { state: kept, error: { limit: maxWriteBytes } }
      And a process runs "sleep 601"
      When I run the bash tool `sleep 0.1; echo $x`
      Then the result has { stdout: "1\n", notices: [] }

    Scenario: Scratch files that go over the limit are removed, and older ones stay
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      When I run the bash tool `echo old > ~/old; sleep 0.05`
      And I run the bash tool `for f in a b c; do head -c 600000 /dev/zero > ~/$f; done; sleep 600`
      Then the result has { state: kept, error: { limit: maxWriteBytes } }
      When I run the bash tool `sleep 0.1; ls ~`
      Then the call prints "old"

    Scenario: Scratch space adds up over calls, however brief
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      When I run the python tool `import os, time; fill = lambda name: open(os.path.expanduser(name), "wb").write(bytes(600000)); fill("~/a"); time.sleep(0.05)`
      And I run the python tool `fill("~/b")`
      Then the result has { state: kept, error: { limit: maxWriteBytes } }
      When I run the python tool `return os.listdir(os.environ["HOME"])`
      Then the call returns [a]

    Scenario: Scratch space and a brief call's changes add up
      Given a session with { limits: { maxWriteBytes: 1000000 } }
      When I run the python tool `import os, time; fill = lambda name: open(os.path.expanduser(name), "wb").write(bytes(600000)); fill("~/a"); time.sleep(0.05)`
      And I run the python tool `fill("b")`
      Then the result has { committed: false, error: { limit: maxWriteBytes } }
      When I run the python tool `os.remove(os.path.expanduser("~/a")); fill("b")`
      Then the result has { committed: true, notices: [] }

    Scenario: A call cannot raise the session's limits
      Given a session with { limits: { maxProcesses: 8 } }
      And the call has { limits: { maxProcesses: 100 } }
      When I run the python tool `pass`
      Then the result's notices contains "maxProcesses"

    Scenario: A flood of output between calls is cut, and comes with the next call
      Given a session
      When I run the bash tool `(sleep 0.1; echo first; head -c 2000000 /dev/zero | tr '\0' x; echo last) &`
      And the session has no process left but its own
      And I run the bash tool `echo own`
      Then the result has { truncated: true, stdout: "first…bytes truncated…last\nown\n" }
