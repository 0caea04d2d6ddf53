@every-backend @guard
Feature: Signals
  A tool can signal its own processes and no others, so it cannot end the host or its neighbours. Under Landlock the
  kernel sees to that from Linux 6.12, and before that a supervisor process of ours does.

  Background:
    Given a writable skill context

  Rule: A tool signals its own processes, and no others

    @old-kernel
    Scenario: A tool signals itself, its threads, its children and their groups
      Given a python tool:
        """
        import os, signal, subprocess, threading
        heard = []
        signal.signal(signal.SIGUSR1, lambda *_: heard.append(1))
        os.kill(os.getpid(), signal.SIGUSR1)
        signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
        child, leader = (subprocess.Popen(["sleep", "60"], start_new_session=each) for each in (False, True))
        child.send_signal(signal.SIGSTOP)
        stopped = os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
        child.send_signal(signal.SIGCONT)
        child.terminate()
        os.killpg(leader.pid, 9)
        return [len(heard), stopped, child.wait(), leader.wait()]
        """
      When I execute the inline tool
      Then the call returns [2, true, -15, -9]

    @slow
    Scenario Outline: No call that can signal reaches a process of the host's
      Given a process of the host's
      And a python tool:
        """
        import ctypes, fcntl, os, signal, socket, struct
        pid, libc = {pid}, ctypes.CDLL(None)
        tkill, queue_to_thread = {"x86_64": (200, 297), "aarch64": (130, 240)}[os.uname().machine]
        near, far = socket.socketpair()
        def raise_sigio():
            fcntl.fcntl(near, fcntl.F_SETFL, os.O_ASYNC)
            far.send(b"!")
        <code>
        """
      When I execute the inline tool
      Then that process is alive
      And the result's sandbox.unenforced is []
      But the same tool ends that process with no isolation

      @old-kernel
      Examples: The common ways
        | code                                                  |
        | os.kill(pid, 9)                                       |
        | signal.pidfd_send_signal(os.pidfd_open(pid), 9)       |
        | fcntl.fcntl(near, fcntl.F_SETOWN, pid); raise_sigio() |

      Examples: The rest
        | code                                                                         |
        | os.killpg(pid, 9)                                                            |
        | libc.syscall(tkill, pid, 9)                                                  |
        | libc.tgkill(pid, pid, 9)                                                     |
        | libc.sigqueue(pid, 9, None)                                                  |
        | libc.syscall(queue_to_thread, pid, pid, 9, struct.pack("iii116x", 9, 0, -1)) |
        | fcntl.fcntl(near, fcntl.F_SETOWN, -pid); raise_sigio()                       |
        | fcntl.fcntl(near, 15, struct.pack("ii", 1, pid)); raise_sigio()              |
        | fcntl.ioctl(near, 0x8901, struct.pack("i", pid)); raise_sigio()              |
        | fcntl.ioctl(near, 0x8902, struct.pack("i", pid)); raise_sigio()              |

  Rule: Signals disturb nothing that they would not disturb outside the sandbox

    Scenario: A signal that the tool handles costs it no output
      Given the host blocks its event loop for 500 ms when the tool prints
      And the call has { limits: { maxOutputBytes: 2000000 } }
      When I run the python tool `import signal; signal.signal(14, lambda *_: None); signal.setitimer(0, 0.01, 0.01); print("x" * 999_999); signal.setitimer(0, 0)`
      Then the result's stdout.length is 1000000

    @needs-bash
    Scenario: A child that ends does not cut its parent's write short
      When I run the bash tool `python3 -c 'import subprocess as s; s.Popen(["sleep", "0.2"]); print("x" * 999_999)' | (sleep 0.8; wc -c)`
      Then the call prints "1000000"

    Scenario: A signal interrupts no call that the supervisor makes for the tool
      Given a python tool:
        """
        import os, signal
        heard = []
        open("a", "w")
        signal.signal(signal.SIGALRM, lambda *_: heard.append(1))
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        calls = 0
        while len(heard) < 200 and calls < 5_000_000:
            os.chmod("a", 0o600)
            os.utime("a")
            os.kill(os.getpid(), 0)
            calls += 1
        signal.setitimer(signal.ITIMER_REAL, 0)
        return [len(heard) >= 200, os.chmod in os.supports_fd, os.utime in os.supports_follow_symlinks]
        """
      When I execute the inline tool
      Then the call returns [true, true, true]
