@needs-landlock
Feature: Landlock on the machines that people have
  Landlock is the backend inside Docker, and on a machine with nothing installed. It gives the same guarantees from
  Linux 5.13 on. Where it lacks a right, seccomp stands in, or a supervisor: a process of ours beside the tool.

  Background:
    Given an executor with { isolation: landlock }

  Rule: An older Landlock changes no guarantee

    @slow
    Scenario Outline: Landlock as Linux <kernel> has it
      Given Landlock is held to version <version>
      And a process of the host's
      And the file "{outside}/victim" with "safe"
      And the file "a/x" with "text"
      And a writable skill context with { readPaths: ["{outside}"] }
      When I run the python tool `import os; os.open("{outside}/victim", os.O_TRUNC)`
      Then the call fails with "denied"
      And "{outside}/victim" holds "safe"
      When I run the python tool `import os; os.mkdir("b"); os.rename("a/x", "b/x")`
      Then "b/x" holds "text"
      And the result's sandbox.unenforced is []
      When the call has { limits: { maxWriteBytes: 1000000 } }
      And I run the python tool `import os; os.truncate("b/x", 1 << 30); print("grown")`
      Then the call fails with "limit" and says "maxWriteBytes"
      And the result's stdout is ""
      When I run the python tool `import os, signal; signal.pidfd_send_signal(os.pidfd_open(os.getpid()), 0)`
      Then the call fails with "exception" and says "not implemented"
      When I run the python tool `import os; os.kill({pid}, 9)`
      Then that process is alive
      But the same tool ends that process with no isolation

      Examples:
        | kernel | version |
        | 5.15   | 1       |
        | 6.1    | 2       |
        | 6.8    | 4       |

  @guard
  Rule: The supervisor is out of a tool's reach

    @old-kernel
    Scenario: A tool cannot signal it
      Given a writable skill context
      When I run the python tool `import os; os.kill(os.getppid(), 9)`
      Then the result's error.traceback contains "PermissionError"
      When I run the python tool `import os; os.kill(os.getppid(), 0)`
      Then the result's success is false
      But the same tool succeeds with no isolation

    Scenario: A tool cannot answer in its place, with a seccomp listener of its own
      Given a writable skill context
      And a python tool:
        """
        import ctypes, os, struct
        libc, allow = ctypes.CDLL(None), ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
        libc.prctl(38, 1, 0, 0, 0)
        seccomp = {"x86_64": 317, "aarch64": 277}[os.uname().machine]
        return libc.syscall(seccomp, 1, 8, struct.pack("HP", 1, ctypes.addressof(allow))) > 0
        """
      When I execute the inline tool
      Then the call returns false
      But with no isolation it returns true

  Rule: Docker's default profile leaves a tool its own servers

    @slow
    Scenario: auto takes Landlock there, and a tool reaches itself and not the host
      Given Landlock is held to version 4
      And the host listens on TCP, UDP and Unix sockets
      And the host's machine has Docker's default profile
      When a host runs:
        """
        const [context, executor] = [await SkillContext.open({ sandboxDir }), new InlineToolExecutor()];
        for (const address of ['own.getsockname()', '("127.0.0.1", {tcp})']) {
          const code = `from socket import *; own = create_server(("127.0.0.1", 0)); create_connection(${address})`;
          const { sandbox, error } = await executor.execute({ code }, context);
          process.stdout.write(`${sandbox.isolation} ${error?.code ?? 'success'}; `);
        }
        """
      Then the host's stdout contains "landlock success; landlock denied;"
      And the host was reached 0 times

  Rule: The supervisor needs the one seccomp listener, or else ptrace

    @slow
    Scenario Outline: <machine>
      Given Landlock is held to version 1
      And the file "{outside}/victim" with "safe"
      And a process of the host's
      And the host's machine <trait>
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true, readPaths: ['{outside}'] });
        const executor = new InlineToolExecutor({ isolation: 'landlock' });
        const run = async (code) => (await executor.execute({ code: `import os; ${code}` }, context)).success;
        console.log(
          await run('os.mkdir("d"); open("a", "w"); os.chmod("a", 0o600); os.rename("a", "d/a")'),
          await run('os.chmod("{outside}/victim", 0o600)'),
          await run('os.kill({pid}, 9)'),
          await run(`import subprocess as s; assert s.getoutput('''python3 -c 'import os; os.spawnlp(1, "sleep", "sleep", ".2"); print("x" * 999_999)' | (sleep .8; wc -c)''') == "1000000"`),
        );
        """
      Then the host prints "true false false true"
      And running `stat -c %a d/a` prints "600"
      And that process is alive

      Examples:
        | machine                        | trait                  |
        | WSL 2 with mirrored networking | has a seccomp listener |
        | A container with no ptrace     | refuses ptrace         |

    @slow
    Scenario: With neither, the backend is not used
      Given the host's machine has a seccomp listener and refuses ptrace
      When a host runs:
        """
        const { error } = await new InlineToolExecutor({ isolation: 'landlock' }).execute({ code: 'pass' }, await SkillContext.open({ sandboxDir }));
        console.log(error);
        """
      Then the host's stdout contains "unavailable"
      And the host's stdout contains "Allow ptrace"
