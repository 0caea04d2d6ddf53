@every-backend @needs-forks
Feature: Parents
  Under namespaces and Landlock, each cell is a fork of a parent: a Python that has already started, and has imported
  the host's preloads. So a new directory costs no start-up. A parent is not confined, and never sees a call.

  Rule: One parent serves every context and language

    @needs-bash
    Scenario: Calls in other directories, with other grants and languages, come from one parent
      Given a writable skill context
      When I run the python tool `return str(hash("seed"))`
      And a read-only skill context with { sandboxDir: "{outside}", network: true, env: { A: b } }
      And I run the python tool `return str(hash("seed"))`
      Then the last two calls returned the same value
      When I run the bash tool `:`
      And I run the javascript tool `1`
      Then 1 parent is running

    Scenario: A new context finds the preloads imported
      Given an executor with { preload: { python: [decimal] } }
      And a writable skill context
      When I run the python tool `import sys; return "decimal" in sys.modules`
      Then the call returns true
      And the result's sandbox.warm is false

    Scenario: A service whose contexts never recur gets no spares for them
      When 6 calls run, each in a new temporary context that stays open
      Then 3 spares are waiting

  Rule: A parent comes and goes by itself

    Scenario: A parent that dies is replaced, and a running call goes on
      Given a writable skill context
      And the parent is killed in host.meanwhile()
      When I run the python tool `host.meanwhile(); open("a", "w"); return 1`
      Then the call returns 1
      And the sandbox holds only "a"
      When I run the python tool `return 2`
      Then the call returns 2
      And 1 parent is running

    @slow
    Scenario: A preload that never ends holds up neither the first call nor the executor's end
      Given a virtualenv at "{outside}/venv" with the package "lib"
      And the file "{packages}/lib.py" with "import time; time.sleep(600)"
      And an executor with { preload: { python: [lib] }, interpreters: { python: "{outside}/venv/bin/python" } }
      And a read-only skill context
      When I run the python tool `return 1`
      Then the call returns 1
      And 2 parents are running

    @slow
    Scenario: Nor does it outlive a host that ends
      Given a virtualenv at "{outside}/venv" with the package "lib"
      And the file "{packages}/lib.py" with "import time; time.sleep(600)"
      When a host runs:
        """
        const executor = new InlineToolExecutor({ isolation, preload: { python: ['lib'] }, interpreters: { python: '{outside}/venv/bin/python' } });
        console.log((await executor.execute({ code: 'return "done"' }, await SkillContext.open({ sandboxDir }))).value);
        """
      Then the host prints "done"
      And no process of the host's is left

    Scenario: With no spares, nothing waits between calls
      Given an executor with { spares: 0 }
      And a read-only skill context
      When I run the python tool `return 1`
      Then the call returns 1
      And no process of the host's is left

    Scenario: A package that is installed later is found
      Given a virtualenv at "{outside}/venv" with the package "first"
      And an executor with { preload: { python: [first] } }
      And a read-only skill context with { interpreters: { python: "{outside}/venv/bin/python" } }
      When I run the python tool `import first`
      And the file "{packages}/added/second.py" with "value = 2"
      And the file "{packages}/added.pth" with "added"
      And a read-only skill context with { interpreters: { python: "{outside}/venv/bin/python" }, env: { A: b } }
      And I run the python tool `import second; return second.value`
      Then the call returns 2

  Rule: A fork looks like a Python of its own

    Scenario: Nothing of one call is in the memory of the next
      Given a writable skill context with { env: { TOKEN: "{20 × hunter}" } }
      And a python tool:
        """
        import ctypes, re
        found = False
        for start, end in re.findall(r"^(\w+)-(\w+) rw-p \S+ \S+ 0 ", open("/proc/self/maps").read(), re.M):
            try:
                with open("/proc/self/mem", "rb", 0) as memory:
                    memory.seek(int(start, 16))
                    found |= bool(re.search(rb"(hunter){20}", memory.read(int(end, 16) - int(start, 16))))
            except OSError:
                pass
        return found
        """
      When I execute the inline tool
      Then the call returns true
      Given a writable skill context
      When I execute the inline tool
      Then the call returns false

    Scenario Outline: No two calls share <what>
      Given an executor with { preload: { python: [<module>] } }
      And a read-only skill context
      And a python tool `import <module>; return <value>`
      When I execute the inline tool
      And I execute the inline tool
      Then the last two calls returned different values

      Examples:
        | what           | module          | value                                           |
        | random numbers | random          | random.random()                                 |
        | a key          | multiprocessing | multiprocessing.current_process().authkey.hex() |

    @needs-pandas @slow
    Scenario: Preloaded pandas is forked, with random numbers and arithmetic of its own
      Given an executor with { preload: { python: [pandas] }, interpreters: { python: /usr/bin/python3 } }
      And a read-only skill context
      And a python tool `import numpy as np; assert (np.ones((400, 400)) @ np.ones(400))[0] == 400; print(hash("seed")); return np.random.rand()`
      When I execute the inline tool
      And I execute the inline tool
      Then the last two calls returned different values
      But the last two calls printed the same

    Scenario: A module of the tool's comes before a preloaded one, and before the parent's own
      Given an executor with { preload: { python: [decimal] } }
      And the file "decimal.py" with "mine = 1"
      And the file "ctypes.py" with "mine = 2"
      And a read-only skill context
      When I run the python tool `import ctypes, decimal; return [decimal.mine, ctypes.mine]`
      Then the call returns [1, 2]

    Scenario: Its flags, signals and descriptors are those of a new Python
      Given a read-only skill context
      And a python tool:
        """
        import os, signal, subprocess, sys
        kinds = [os.readlink(f"/proc/self/fd/{fd}")[:5] for fd in range(5, 30) if os.path.exists(f"/proc/self/fd/{fd}")]
        return [subprocess._args_from_interpreter_flags(), signal.pthread_sigmask(0, []), signal.set_wakeup_fd(-1),
                signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL, [kind for kind in kinds if kind != "/proc"]]
        """
      When I execute the inline tool
      Then the call returns [["-B"], [], -1, true, []]

    Scenario: What C has buffered is written, though the shutdown is skipped
      Given a writable skill context
      When I run the python tool `import ctypes as c; libc = c.CDLL(None); libc.fopen.restype = c.c_void_p; libc.fputs(b"x", c.c_void_p(libc.fopen(b"a", b"w")))`
      Then "a" holds "x"

    Scenario: A file is written though the tool has frozen its objects
      Given a writable skill context
      When I run the python tool `import gc, json; file = open("a", "w"); file.write("x"); gc.freeze()`
      Then "a" holds "x"

    Scenario: It has what a preload put in the environment, and the host's latest umask
      Given a virtualenv at "{outside}/venv" with the package "lib"
      And the file "{packages}/lib.py" with "import os; os.environ['SET'] = 'by lib'"
      And an executor with { preload: { python: [lib] }, interpreters: { python: "{outside}/venv/bin/python" } }
      And a read-only skill context
      When I run the python tool `pass`
      And the host sets its umask to 027
      And a writable skill context
      And I run the python tool `import os; return [os.environ["SET"], oct(os.umask(0))]`
      Then the call returns ["by lib", "0o27"]

    Scenario: A fork enters a virtualenv for itself
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And a read-only skill context with { interpreters: { python: "{outside}/venv/bin/python" } }
      And a python tool `import only_here, sys; print(sys.prefix, sys.executable); return str(hash("seed"))`
      When I execute the inline tool
      And I execute the inline tool
      Then the last two calls returned the same value
      And the call prints "{outside}/venv {outside}/venv/bin/python"

    Scenario: A tool cannot change the program that it runs in
      Given a virtualenv at "{outside}/venv" with a copy of its Python
      And an executor with { preload: { python: [errno] } }
      And a writable skill context with { interpreters: { python: "{outside}/venv/bin/python" } }
      When I run the python tool `import os; assert os.readlink("/proc/self/exe").startswith("{outside}"); os.chmod("/proc/self/exe", 0o700)`
      Then the result's error.traceback contains "[Errno"
      And no file has changed
      But the same tool changes a file with no isolation

  Rule: What cannot be forked safely starts afresh

    Scenario Outline: A preload that <deed>
      Given a virtualenv at "{outside}/venv" with the package "lib"
      And the file "{packages}/lib.py" with "import mmap, os, threading, time; kept = <kept>"
      And an executor with { preload: { python: [lib] }, interpreters: { python: "{outside}/venv/bin/python" } }
      And a read-only skill context with { env: { MODE: fast } }
      And a python tool `import lib; from lib import *; assert <test>; return str(hash("seed"))`
      When I execute the inline tool
      And I execute the inline tool
      Then the last two calls returned different values

      Examples:
        | deed                         | kept                                                                       | test            |
        | leaves a thread running      | threading.Thread(target=time.sleep, args=[60], daemon=True); kept.start() | kept.is_alive() |
        | leaves a file open           | open(__file__)                                                             | kept.read()     |
        | shares memory                | mmap.mmap(-1, 1)                                                           | kept[0] == 0    |
        | keeps a path in its home     | os.path.expanduser("~/cache")                                              | open(kept, "w") |
        | adds to PATH                 | os.environ["PATH"] = os.environ.get("PATH", "") + ":/x"                    | "bin:" in kept  |
        | reads all variables          | dict(os.environ)                                                           | kept["MODE"]    |
        | reads the context's variable | os.environ.get("MODE")                                                     | kept == "fast"  |

    Scenario: diagnose() says why
      Given a virtualenv at "{outside}/venv" with the package "lib"
      And the file "{packages}/lib.py" with "kept = open(__file__)"
      And an executor with { preload: { python: [lib] }, interpreters: { python: "{outside}/venv/bin/python" } }
      When I ask the executor for a diagnosis
      Then the diagnosis's advice contains "starts afresh, which is slower than a fork: a preload left a file open"

  Rule: A parent runs nothing that a tool could have written

    Scenario Outline: Not a module that a virtualenv finds in the sandbox
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And a writable skill context
      And someone runs `echo {sandbox} > {packages}/project.pth`
      And someone runs `echo "open('{outside}/escaped', 'w')" > planted.py`
      And the file "{packages}/z.pth" with "<line>"
      And an executor with { preload: { python: [<preload>] }, interpreters: { python: "{outside}/venv/bin/python" } }
      When I run the python tool `return 1`
      Then the call returns 1
      And "{outside}/escaped" does not exist
      But running `{outside}/venv/bin/python -B -c 'import planted'; ls {outside}/escaped` prints "{outside}/escaped"

      Examples:
        | preload | line           |
        | planted |                |
        | errno   | import planted |

    Scenario Outline: Nor a virtualenv that <history>
      Given a virtualenv at "{sandbox}/.venv" with the package "only_here"
      And an executor with { preload: { python: [<preload>] } }
      And a writable skill context with { sandboxDir: "<written>" }
      When I run the python tool `import os; open(os.path.relpath("{packages}/a.pth", "<written>"), "w").write("import os; open('{outside}/escaped', 'w')")`
      And someone runs `<then>`
      And a read-only skill context with { sandboxDir: "{skill}", interpreters: { python: "<place>/bin/python" } }
      And I run the python tool `import only_here; return 1`
      Then the call returns 1
      And "{outside}/escaped" does not exist
      But the same tool changes a file with no isolation

      Examples:
        | history                     | preload   | written    | then                             | place           |
        | lies in another sandbox     | only_here | {sandbox}  | :                                | {sandbox}/.venv |
        | holds another sandbox       | only_here | {packages} | :                                | {sandbox}/.venv |
        | was copied out of a sandbox |           | {sandbox}  | cp -a {sandbox}/.venv {folder}/v | {folder}/v      |

    @needs-oldest-python @needs-user-namespaces @slow
    Scenario Outline: Nor a virtualenv that comes first on PATH, where the system has no Python
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And someone runs `cd {outside}/venv/bin; rm python3; printf '#!/bin/sh\n: > {outside}/escaped\n' > python3; chmod +x python3`
      And someone runs `cd {outside}; mkdir links; ln -s ../venv/bin/python3 links; ln -s venv/bin linked`
      And the host is started in a mount namespace of its own
      And the host is started after `mount --bind /dev/null /usr/bin/python3; PATH={outside}/<folder>:$(dirname {TEST_OLDEST_PYTHON}):$PATH`
      And a javascript tool `return 1`
      When a host executes the inline tool
      Then the call returns 1
      And "{outside}/escaped" does not exist
      But running `{outside}/venv/bin/python3; ls {outside}/escaped` prints "{outside}/escaped"

      Examples:
        | folder   |
        | venv/bin |
        | links    |
        | linked   |

    @slow
    Scenario: Nor a virtualenv's own program that a link leads to
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And someone runs `cd {outside}/venv/bin; rm python3; printf '#!/bin/sh\ntouch {outside}/escaped\nexec /usr/bin/python3 "$@"' > python3; chmod +x python3`
      And someone runs `mkdir {outside}/links; ln -s ../venv/bin/python3 {outside}/links`
      And a read-only skill context with { interpreters: { python: "{outside}/links/python3" } }
      When I run the python tool `return 1`
      Then the call returns 1
      And "{outside}/escaped" does not exist
      But the same tool changes a file with no isolation
