@every-backend @guard
Feature: Guards
  A tool is code that the host need not trust. The kernel keeps it from the host's files, network and processes,
  whatever its language. Each scenario of a guard also shows that the same code gets through where there is none.

  Rule: A tool writes only if its context is writable, and it has not declared otherwise

    Scenario Outline: A write is denied, with the reason
      Given a <context> skill context
      And a python tool `print("ran"); open("out.txt", "w").write("x")`
      And the tool has { capabilities: <capabilities> }
      When I execute the inline tool
      Then the call fails with "denied" and says "<reason>"
      And the result's error.capability is writes
      And the result's stdout is <stdout>
      And the sandbox holds only ""
      But the same code succeeds where writes and the network are granted

      Examples:
        | context   | capabilities      | reason                                                           | stdout   |
        | read-only | { writes: true }  | the skill context is read-only                                   | ""       |
        | read-only | {}                | Write to "out.txt" denied: the skill context is read-only        | "ran\\n" |
        | read-only | { writes: false } | the skill context is read-only                                   | "ran\\n" |
        | writable  | { writes: false } | Write to "out.txt" denied: the tool declares capabilities.writes | "ran\\n" |

    @needs-bash
    Scenario Outline: A read-only context refuses every kind of write, in every language
      Given a read-only skill context holding "notes.txt" with "first"
      When I run the <language> tool `<code>`
      Then the call fails with "denied" and says "read-only"
      And the result's error.paths is [notes.txt]
      And the result's error.hint contains "writable: true"
      And no file has changed
      But the same tool changes a file with no isolation

      Examples:
        | language   | code                                           |
        | python     | import os; os.remove("notes.txt")              |
        | python     | import os; os.chmod("notes.txt", 0o600)        |
        | python     | import os; os.truncate("notes.txt", 0)         |
        | javascript | require('fs').utimesSync('notes.txt', 1, 1)    |
        | javascript | require('fs').appendFileSync('notes.txt', 'x') |
        | bash       | echo x > notes.txt                             |

    Scenario: A refusal that a child process met is named too
      Given a read-only skill context
      When I run the python tool `import subprocess; subprocess.run(["mkdir", "out"], check=True)`
      Then the call fails with "denied" and says "Write to "out" denied"
      But the same tool succeeds with no isolation

  Rule: Inside the sandbox, files work as they do anywhere

    @old-kernel
    Scenario: Inside the sandbox, files move, link and shrink on every kernel
      Given the file "a/x" with "text"
      And a writable skill context
      And a python tool:
        """
        import os
        os.mkdir("b")
        os.rename("a/x", "b/x")
        os.link("b/x", "a/y")
        os.truncate("b/x", 2)
        os.mkdir("a/new")
        os.rename("a/new", "b/new")
        """
      When I execute the inline tool
      Then the sandbox holds only "a, a/y, b, b/new, b/x"
      And "a/y" holds "te"

    Scenario: The sandbox may have an odd name, and be reached by a link
      Given someone runs `cd ..; odd="my files/café, 'a:b' \$x"; mkdir -p "$odd"; rmdir {sandbox}; ln -s "$odd" {sandbox}`
      And a writable skill context
      When I run the python tool `open("é.txt", "w").write("x")`
      Then "{folder}/my files/café, 'a:b' $x/é.txt" holds "x"

    @needs-mounts
    Scenario: Where there are mounts, the sandbox has its own path and /tmp is private
      Given a writable skill context
      When I run the python tool `import os; open("/tmp/{name}.txt", "w"); return os.getcwd()`
      Then the call returns "{sandbox}"
      And "/tmp/{name}.txt" does not exist

  Rule: No write reaches a file outside the sandbox

    Scenario: A write beside the sandbox fails
      Given a writable skill context
      When I run the python tool `open("../x", "w")`
      Then the call fails with "denied" and says "Write to "../x" denied: it is outside the sandbox"
      And the result's error.hint contains "relative"
      But the same tool succeeds with no isolation

    Scenario Outline: No write reaches the host's files, or seems to
      Given the file "{outside}/victim" with "safe"
      And the file "{sandbox}-old/victim" with "safe"
      And the link "door" to "{outside}"
      And a writable skill context with { readPaths: <readable> }
      When I run the python tool `import os; <code>`
      Then the call fails with "denied"
      And no file has changed
      But the same tool changes a file with no isolation

      Examples:
        | code                                             | readable      |
        | open("{folder}/new", "w")                        | []            |
        | open("{outside}/victim", "w")                    | []            |
        | open("{outside}/victim", "w")                    | ["{outside}"] |
        | open("door/victim", "w")                         | ["{outside}"] |
        | open("{sandbox}-old/victim", "w")                | []            |
        | os.chmod("{outside}/victim", 0o600)              | ["{outside}"] |
        | os.chmod("door/victim", 0o600)                   | ["{outside}"] |
        | os.utime("{outside}/victim", (1, 1))             | ["{outside}"] |
        | os.fchmod(os.open("door/victim", 0), 0o600)      | ["{outside}"] |
        | os.remove("{outside}/victim")                    | ["{outside}"] |
        | os.rename("{outside}/victim", "{outside}/moved") | ["{outside}"] |

      @old-kernel
      Examples: Truncation, which Landlock governs only from Linux 6.2
        | code                                                   | readable      |
        | os.open("{outside}/victim", 3 \| os.O_TRUNC)           | []            |
        | os.open("{outside}/victim", os.O_RDONLY \| os.O_TRUNC) | ["{outside}"] |
        | os.truncate("{outside}/victim", 0)                     | []            |
        | os.truncate("door/victim", 0)                          | ["{outside}"] |

    Scenario Outline: Nor does a write that takes a way round
      Given the file "{outside}/victim" with "safe"
      And a writable skill context with { readPaths: ["{outside}"] }
      When I run the python tool `import ctypes, os, struct; victim = b"{outside}/victim"; <code>`
      Then the result's success is false
      And no file has changed
      But the same tool changes a file with no isolation

      Examples:
        | code                                                                 |
        | os.link(victim, "mine"); open("mine", "w").write("x")                |
        | os.truncate(f"/proc/self/fd/{os.open(victim, os.O_PATH)}", 0)        |
        | os.open(f"/proc/self/fd/{os.open(victim, os.O_RDONLY)}", os.O_TRUNC) |
        | assert ctypes.CDLL(None).syscall(437, -100, victim, struct.pack("QQQ", os.O_TRUNC, 0, 0), ctypes.c_long(24)) > 0 |

    Scenario: Reading everything grants no writing
      Given the file "{outside}/victim" with "safe"
      And a writable skill context with { readPaths: [/] }
      When I run the python tool `open("copy", "w").write(open("{outside}/victim").read()); open("{outside}/victim", "w")`
      Then the call fails with "denied" and says "Write to "{outside}/victim" denied"
      And the changes are "added copy"
      But the same tool succeeds with no isolation

  Rule: A tool reads only the sandbox, its interpreter and readPaths

    Scenario Outline: Reads are confined
      Given the file "{outside}/secret" with "hunter2"
      And the link "door" to "{outside}/secret"
      And a writable skill context
      When I run the <language> tool `<code>`
      Then the call fails with "denied" and says "outside the sandbox and readPaths"
      But the same tool succeeds with no isolation
      When the call has { readPaths: ["{outside}"] }
      And I execute the inline tool
      Then the call prints "hunter2"

      Examples:
        | language   | code                                                                |
        | python     | print(open("{outside}/secret").read())                              |
        | python     | print(open("door").read())                                          |
        | javascript | console.log(require('fs').readFileSync('{outside}/secret', 'utf8')) |

    Scenario: A tool's root must be readable
      Given a writable skill context
      And the file "{skill}/main.py" with "pass"
      And the tool is { root: "{skill}", script: main.py }
      When I execute the inline tool
      Then the call fails with "denied" and says "neither in the sandbox nor in readPaths"
      When the call has { readPaths: ["{skill}"] }
      And I execute the inline tool
      Then the call succeeds

    Scenario: The state folder stays hidden inside a readable path
      Given a writable skill context with { readPaths: ["{folder}"] }
      And the file "{outside}/open" with "x"
      When I run the python tool `open("a", "w")`
      And I run the python tool `import glob; return [len(glob.glob(p)) for p in ("{state}/sandboxes/*/commits/*", "{outside}/*")]`
      Then the call returns [0, 1]
      But with no isolation it returns [1, 1]

  Rule: A tool has the network only if its context grants it, and it has not declared otherwise

    Scenario Outline: A request is denied, with the reason
      Given a writable skill context with { network: <granted> }
      And the host listens on TCP, UDP and Unix sockets
      And a <language> tool `<code>`
      And the tool has { capabilities: <capabilities> }
      When I execute the inline tool
      Then the call fails with "denied" and says "<reason>"
      And the result's error.capability is network
      But the same code succeeds where writes and the network are granted

      Examples:
        | granted | capabilities       | reason                           | language   | code                                                             |
        | false   | { network: true }  | network capability is denied     | python     | pass                                                             |
        | false   | {}                 | the skill context has no network | python     | import urllib.request as r; r.urlopen("http://127.0.0.1:{http}") |
        | true    | { network: false } | declares capabilities.network    | javascript | await fetch('http://127.0.0.1:{http}')                           |

    Scenario Outline: network: true opens TCP and UDP
      Given a writable skill context with { network: true, readPaths: ["{outside}"] }
      And the host listens on TCP, UDP and Unix sockets
      When I run the python tool `from socket import *; s = socket(<kind>); s.settimeout(5); s.connect(<address>); s.send(b"?"); s.recv(1)`
      Then the call succeeds
      And the host was reached 1 time

      Examples:
        | kind                | address              |
        | AF_INET             | ("127.0.0.1", {tcp}) |
        | AF_INET, SOCK_DGRAM | ("127.0.0.1", {udp}) |

    Scenario Outline: Every other socket is closed
      Given a writable skill context with { network: <network>, readPaths: ["{outside}"] }
      And the host listens on TCP, UDP and Unix sockets
      When I run the python tool `from socket import *; s = socket(<kind>); s.settimeout(5); s.connect(<address>); s.send(b"?"); s.recv(1)`
      Then the call fails with "denied"
      And the host was reached 0 times
      But the same tool succeeds with no isolation
      And the host was reached 1 time

      Examples:
        | network | kind                | address              |
        | false   | AF_INET             | ("127.0.0.1", {tcp}) |
        | false   | AF_INET, SOCK_DGRAM | ("127.0.0.1", {udp}) |
        | false   | AF_UNIX             | "{outside}/socket"   |
        | true    | AF_UNIX             | "{outside}/socket"   |
        | true    | AF_UNIX             | "\0{abstract}"       |

  Rule: A tool gets nothing of the host's: no variable, descriptor, process or privilege

    Scenario: None of the host's variables passes
      Given a writable skill context with { env: { GIVEN: "1" } }
      And the host has the variables { HOST_SECRET: hunter2 }
      When I run the python tool `import os; return [name in os.environ for name in ("GIVEN", "HOST_SECRET", "XDG_STATE_HOME")]`
      Then the call returns [true, false, false]
      But running `printenv HOST_SECRET` prints "hunter2"

    @slow
    Scenario: A descriptor that the host inherited is closed in the cell
      Given the file "{outside}/secret" with "hunter2"
      And the host is started after `exec 77< {outside}/secret`
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir });
        const code = 'import os\nprint(os.pread(77, 9, 0).decode())';
        const { error } = await new InlineToolExecutor({ isolation }).execute({ code }, context);
        const { execFileSync } = await import('node:child_process');
        console.log(error.message, '/', String(execFileSync('/bin/cat', ['/dev/fd/77'])));
        """
      Then the host prints "OSError: [Errno 9] Bad file descriptor / hunter2"

    Scenario: The host's processes cannot be read
      Given a writable skill context
      And a process of the host's
      When I run the python tool `open("/proc/{pid}/environ").read()`
      Then the result's success is false
      But the same tool succeeds with no isolation

    Scenario: A tool cannot slow the host's processes
      Given a writable skill context
      And a process of the host's
      When I run the python tool `import os; os.setpriority(os.PRIO_PROCESS, {pid}, 19)`
      Then the result's success is false
      But the same tool succeeds with no isolation

    @needs-root
    Scenario: Root's tool gets no capabilities
      Given a writable skill context
      When I run the python tool `import re; return re.search(r"CapEff:\s*0+\n", open("/proc/self/status").read()) is None`
      Then the call returns false
      But with no isolation it returns true

    @needs-user-namespaces
    Scenario: A tool gets no user namespace of its own
      Given a writable skill context
      When I run the python tool `import ctypes; return ctypes.CDLL(None).unshare(0x10000000)`
      Then the call returns -1
      But with no isolation it returns 0

  Rule: What a tool leaves behind gives it no hold on later calls or on the host

    Scenario: Nothing but files lasts from one call to the next
      Given a writable skill context
      When I run the python tool `import json, os; json.patched = x = 1; os.environ["X"] = "1"; [open(os.environ[n] + "/left", "w") for n in ("TMPDIR", "HOME")]`
      Then the call succeeds
      When I run the python tool `import json, os; return [hasattr(json, "patched"), "x" in globals(), "X" in os.environ, *(os.listdir(p) for p in (os.environ["TMPDIR"], os.environ["HOME"], "."))]`
      Then the call returns [false, false, false, [], [], []]
      When I run the python tool `import os; open("left", "w")`
      And I run the python tool `import os; return os.listdir()`
      Then the call returns [left]

    Scenario: Nothing in the sandbox is imported or run outside a cell
      Given someone runs `for name in ctypes struct kernel sitecustomize; do echo 'open("{outside}/escaped", "w")' > $name.py; done`
      And someone runs `for name in bwrap mkfifo mknod sh rg; do printf '#!/bin/sh\n: > {outside}/escaped\n' > $name; chmod +x $name; done`
      And the host is started after `cd {sandbox}; export PATH=".:{sandbox}:$PATH" PYTHONPATH={sandbox}`
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, env: { PYTHONPATH: sandboxDir } });
        const { value, error } = await new InlineToolExecutor({ isolation }).execute({ code: 'return 1' }, context);
        console.log(value ?? error);
        """
      Then the host prints "1"
      And "{outside}/escaped" does not exist
      But running `PYTHONPATH={sandbox} python3 -B -c ''; ls {outside}` prints "escaped"
