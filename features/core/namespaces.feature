@needs-namespaces
Feature: The namespaces backend
  A fork of the parent makes its own namespaces and its overlay, so it needs nothing installed. Its first process stays
  outside the guards as a supervisor, and makes up for what an overlay lacks.

  Background:
    Given an executor with { isolation: namespaces }

  Rule: The supervisor and the machine are out of a tool's reach

    @old-kernel
    Scenario Outline: A tool cannot <deed>
      Given a writable skill context
      When I run the python tool `import os; <code>`
      Then the result's error.traceback contains "<refusal>"

      Examples:
        | deed                           | code                                                         | refusal           |
        | read the supervisor's files    | os.readlink("/proc/1/fd/5")                                  | Permission denied |
        | change a device of the machine | os.chmod("/dev/null", os.stat("/dev/null").st_mode & 0o777) | Read-only         |

    Scenario: A mount that the host makes between calls shows in the next
      Given the host is started in a mount namespace of its own
      When a host runs:
        """
        import { execFileSync } from 'node:child_process';
        const executor = new InlineToolExecutor({ isolation: 'namespaces' });
        const list = async (options) => (await executor.execute({ code: 'import os; return os.listdir()' }, await SkillContext.open(options))).value;
        await list({ sandboxDir });
        await new Promise((resolve) => setTimeout(resolve, 200));
        execFileSync('/bin/sh', ['-c', 'mount -t tmpfs none {outside} && : > {outside}/new']);
        console.log(await list({ sandboxDir: '{outside}' }));
        """
      Then the host prints "[ 'new' ]"

  Rule: Any program can rename a folder that was there before

    @old-kernel
    Scenario: A child's rename moves all that the folder holds
      Given the file "old/deep/x" with "text"
      And someone runs `chmod 555 old/deep; chmod 750 old`
      And a writable skill context
      When I run the python tool `import subprocess, sys; subprocess.run([sys.executable, "-Sc", "import os; os.rename('old', 'new')"], check=True)`
      Then the sandbox holds only "new, new/deep, new/deep/x"
      And the result's sandbox.staging is overlay
      And running `stat -c %a new new/deep | xargs` prints "750 555"

    Scenario: Files move between folders on Linux 5.15, whose Landlock would refuse that
      Given Landlock is held to version 1
      And the file "a/x" with "text"
      And a writable skill context
      When I run the python tool `import os; os.link("a/x", "y")`
      Then "y" holds "text"

    Scenario: A rename that has to fail changes nothing
      Given the file "old/x" with "text"
      And the file "full/y" with "text"
      And a writable skill context
      When I run the python tool `import ctypes; return ctypes.CDLL(None).rename(b"old", b"full")`
      Then the call returns -1
      And the changes are ""

  @needs-process-cap
  Rule: From Linux 6.14 the kernel counts processes

    Scenario: No fork succeeds after the one that passes the limit
      Given a writable skill context
      And the call has { limits: { maxProcesses: 4 } }
      And a python tool:
        """
        import os, time
        for count in range(2, 40):
            os.fork() or (time.sleep(60), os._exit(0))
            if count > 5: print(count)
        """
      When I execute the inline tool
      Then the call fails with "limit" and says "maxProcesses"
      And the result's stdout is ""
      When the call has { limits: {} }
      And I execute the inline tool
      Then the result's stdout contains "39"

    Scenario: Threads, and processes that have ended, do not count
      Given a writable skill context
      And the call has { limits: { maxProcesses: 2 } }
      And a python tool:
        """
        import os, threading
        for _ in range(30): os.waitpid(os.fork() or os._exit(0), 0)
        barrier = threading.Barrier(21)
        for _ in range(20): threading.Thread(target=barrier.wait).start()
        os.waitpid(os.fork() or os._exit(0), 0)
        barrier.wait()
        """
      When I execute the inline tool
      Then the call succeeds

  Rule: It keeps its guards where the supervisor can have no listener

    @slow
    Scenario: WSL 2 with mirrored networking, on a kernel whose Landlock does not govern sockets
      Given Landlock is held to version 2
      And the host listens on TCP, UDP and Unix sockets
      And the host's machine has a seccomp listener
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, readPaths: ['{outside}'] });
        const executor = new InlineToolExecutor({ isolation: 'namespaces' });
        const run = async (code) => (await executor.execute({ code }, context)).error?.code ?? 'success';
        console.log(
          await run('import os, threading; threading.Thread().start(); os.mkdir("a"); os.rename("a", "b")'),
          await run('import socket; socket.socket(socket.AF_UNIX).connect("{outside}/socket")'),
        );
        """
      Then the host prints "success denied"
      And the host was reached 0 times
