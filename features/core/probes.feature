Feature: Proof of a backend
  A backend is used only after a trial tool has failed to get out of it, against targets that were made for the trial.
  diagnose() tells what was tried, and starts the real Python too.

  Rule: diagnose() says what was proved, and what to do about the rest

    @every-backend
    Scenario: diagnose() names what it proved
      When I ask the executor for a diagnosis
      Then the diagnosis's proved is [read, write, truncation, mode, connection, signal, python]

    Scenario: With no isolation, no guard is proved
      Given an executor with { isolation: none }
      When I ask the executor for a diagnosis
      Then the diagnosis's proved is [python]

    @every-backend @slow
    Scenario: A Python that starts on the host but not in the sandbox
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And the file "{outside}/settings" with ""
      And the file "{packages}/settings.pth":
        """
        import os; exec("try: open('{outside}/settings')\nexcept OSError as error: print(error, flush=True); os._exit(1)")
        """
      And an executor with { interpreters: { python: "{outside}/venv/bin/python" } }
      When I ask the executor for a diagnosis
      Then the diagnosis's proved is [read, write, truncation, mode, connection, signal]
      And the diagnosis's advice contains "Python tools cannot run with "{outside}/venv/bin/python""
      And the diagnosis's advice contains "add them to readPaths"
      Given a read-only skill context with { readPaths: ["{outside}/settings"] }
      When I run the python tool `return 1`
      Then the call returns 1

  Rule: A backend that lets the trial tool out is not used

    @needs-bwrap @needs-landlock @slow
    Scenario Outline: A bwrap that <flaw> is refused by name, and auto moves on
      Given the host's bwrap <flaw>
      And the host's Python cannot make namespaces
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir });
        for (const isolation of ['bubblewrap', 'auto']) {
          const executor = new InlineToolExecutor({ isolation });
          const { stdout, sandbox, error } = await executor.execute({ code: 'print("ran", end="")' }, context);
          const { advice } = await executor.diagnose();
          console.log(isolation, error?.code ?? sandbox.isolation, `[${stdout}]`, advice.at(-1));
        }
        """
      Then the host's stdout contains "bubblewrap unavailable [] bubblewrap failed its probe"
      And the host's stdout contains "auto landlock [ran] bubblewrap failed its probe here, and is not used: a trial tool could <deed>."

      Examples:
        | flaw                        | deed                                                                   |
        | shows a hidden folder       | read a file outside                                                    |
        | leaves a folder writable    | write outside                                                          |
        | leaves a file writable      | write outside, empty a file outside, change the mode of a file outside |
        | shares the host's network   | connect to a listener of the host's                                    |
        | shares the host's processes | signal a process of the host's                                         |
        | confines nothing            | read a file outside, write outside, empty a file outside, change the mode of a file outside, connect to a listener of the host's, signal a process of the host's |

    @needs-bwrap @slow
    Scenario: The same stand-in for bwrap passes when it changes nothing
      Given the host's bwrap has no flaw
      And the host's Python cannot make namespaces
      When a host runs:
        """
        const executor = new InlineToolExecutor();
        console.log((await executor.diagnose()).isolation);
        await executor.close();
        """
      Then the host prints "bubblewrap"

    @needs-bwrap @slow
    Scenario: Where the system has no Python, Node makes the attempts
      Given the host's bwrap confines nothing
      And the host's machine has no system Python
      When a host runs:
        """
        console.log((await new InlineToolExecutor({ isolation: 'bubblewrap' }).diagnose()).advice[0]);
        """
      Then the host's stdout contains "read a file outside, write outside, empty a file outside, change the mode"
      And the host's stdout contains "connect to a listener of the host's, signal a process"
