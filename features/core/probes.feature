Feature: Proof of a backend
  A backend is used only after a trial tool has failed to get out of it, against targets that were made for the trial.
  diagnose() tells what was tried, and starts the real Python too.

  @every-backend
  Scenario: diagnose() names what it proved
    Then diagnose() has proved "read, write, truncation, mode, connection, signal, python"

  Scenario: With no isolation, no guard is proved
    Given an executor with { isolation: none }
    Then diagnose() has proved "python"

  @every-backend
  Scenario: A Python that starts on the host but not in the sandbox
    Given a virtualenv "{outside}/venv" whose Python reads "{outside}/settings" as it starts
    And an executor with { interpreters: { python: "{outside}/venv/bin/python" } }
    Then diagnose() has proved "read, write, truncation, mode, connection, signal"
    And its advice has "Python tools cannot run with \"{outside}/venv/bin/python\"" and "add them to readPaths"
    Given a read-only skill context with { readPaths: ["{outside}/settings"] }
    When I run the python tool `return 1`
    Then the call returns 1

  @needs-bwrap @needs-landlock
  Scenario Outline: A bwrap that <flaw> is refused by name, and auto moves on
    When a host whose bwrap <flaw> runs:
      """
      const context = await SkillContext.open({ sandboxDir });
      for (const isolation of ['bubblewrap', 'auto']) {
        const executor = new InlineToolExecutor({ isolation });
        const { stdout, sandbox, error } = await executor.execute({ code: 'print("ran", end="")' }, context);
        const { advice } = await executor.diagnose();
        console.log(isolation, error?.code ?? sandbox.isolation, `[${stdout}]`, advice[0]);
      }
      """
    Then the host's output has "bubblewrap unavailable [] bubblewrap failed its probe" and "auto landlock [ran] bubblewrap failed its probe here, and is not used: a trial tool could <deed>."

    Examples:
      | flaw                        | deed                                                                                                                                                           |
      | shows a hidden folder       | read a file outside                                                                                                                                            |
      | leaves a folder writable    | write outside                                                                                                                                                  |
      | leaves a file writable      | write outside, empty a file outside, change the mode of a file outside                                                                                         |
      | shares the host's network   | connect to a listener of the host's                                                                                                                            |
      | shares the host's processes | signal a process of the host's                                                                                                                                 |
      | confines nothing            | read a file outside, write outside, empty a file outside, change the mode of a file outside, connect to a listener of the host's, signal a process of the host's |

  @needs-bwrap
  Scenario: The same stand-in for bwrap passes when it changes nothing
    When a host whose bwrap has no flaw runs:
      """
      const executor = new InlineToolExecutor();
      console.log((await executor.diagnose()).isolation);
      await executor.close();
      """
    Then the host prints "bubblewrap"

  @needs-bwrap
  Scenario: Where the system has no Python, Node makes the attempts
    When a host whose bwrap confines nothing runs, with no python3:
      """
      console.log((await new InlineToolExecutor({ isolation: 'bubblewrap' }).diagnose()).advice[0]);
      """
    Then the host's output has "read a file outside, write outside, empty a file outside, change the mode" and "connect to a listener of the host's, signal a process"
