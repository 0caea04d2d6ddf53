Feature: Backends
  A backend is the way in which the kernel confines a tool: namespaces, bubblewrap, Landlock or sandbox-runtime. A host can leave
  the choice to the library, and always learns what it got and what that does not enforce.

  Rule: auto takes the first backend that works, and never falls back on none

    @every-backend @slow
    Scenario: A result names the backend that diagnose() found
      Given a writable skill context
      When I run the python tool `pass`
      And I ask the executor for a diagnosis
      Then the result's sandbox.isolation is {isolation}
      And the result's sandbox.unenforced is {unenforced}
      And the diagnosis's isolation lacks "none"
      And the diagnosis's unenforced lacks "files"
      And the diagnosis's unenforced lacks "network"

    @needs-namespaces @needs-bwrap @needs-landlock @slow
    Scenario Outline: On a lesser machine, auto moves on and says what to install
      Given the host's machine has no <lack>
      When a host runs:
        """
        const executor = new InlineToolExecutor();
        const { sandbox, error } = await executor.execute({ language: 'javascript', code: '1' }, await SkillContext.open({ sandboxDir }));
        console.log(sandbox.isolation, error?.code, (await executor.diagnose()).advice.join(' '));
        """
      Then the host's stdout contains "<outcome>"
      And the host's stdout contains "<cure>"

      Examples:
        | lack             | outcome              | cure                                      |
        | python3          | bubblewrap undefined | apt-get install python3                   |
        | user namespaces  | landlock undefined   | namespaces backend cannot start a sandbox |
        | bwrap or python3 | null unavailable     | apt-get install bubblewrap                |

    @needs-namespaces @slow
    Scenario: With nothing installed, auto takes namespaces and an overlay
      Given the host's machine has no bwrap
      When a host runs:
        """
        const { isolation: found, overlay, advice } = await new InlineToolExecutor().diagnose();
        console.log(found, overlay, advice.join().includes('bwrap'));
        """
      Then the host prints "namespaces true false"

  Rule: Other programs' files may come and go while a call starts

    @needs-bwrap @needs-sandbox-runtime @slow
    Scenario Outline: A readable folder that vanishes is left out, as one that was never there is
      Given an executor with { isolation: <backend>, spares: 0 }
      And the file "{outside}/lasting" with "here"
      And someone runs `mkdir {folder}/a {folder}/b {folder}/c`
      And a writable skill context with { readPaths: <readable> }
      And at each start the next of <fleeting> vanishes <moment> bwrap has checked for it
      When I run the python tool `return open("{outside}/lasting").read()`
      Then the call returns "here"
      And "{folder}/a" does not exist

      Examples:
        | backend         | readable                                                | fleeting | moment |
        | bubblewrap      | ["{outside}", "{folder}/a", "{folder}/b", "{folder}/c"] | a b c    | before |
        | bubblewrap      | ["{outside}", "{folder}/a"]                             | a        | after  |
        | sandbox-runtime | ["{folder}"]                                            | a b c    | before |
        | sandbox-runtime | ["{folder}"]                                            | a b      | after  |

    @needs-bwrap @slow
    Scenario: A spare that is being warmed gets over a folder that vanishes too
      Given an executor with { isolation: bubblewrap }
      And someone runs `mkdir {folder}/a`
      And a writable skill context with { readPaths: ["{folder}/a"] }
      And at each start the next of a vanishes after bwrap has checked for it
      And the executor is warmed
      Then 1 spare is waiting
      And "{folder}/a" does not exist

    @needs-bwrap @needs-sandbox-runtime @slow
    Scenario: A call gives up after three starts that each lost a folder
      Given an executor with { isolation: sandbox-runtime, spares: 0 }
      And a writable skill context with { readPaths: ["{folder}"] }
      And someone runs `mkdir {folder}/a {folder}/b {folder}/c`
      And at each start the next of a b c vanishes after bwrap has checked for it
      When I run the python tool `pass`
      Then the call fails with "unavailable" and says "{folder}/c: No such file or directory"

  Rule: Protection is never weaker than the host asked for

    @slow
    Scenario: none has to be asked for, and names all that it does not enforce
      Given an executor with { isolation: none }
      And a writable skill context
      And the call has { limits: { timeoutMs: 1500 } }
      When I run the python tool `import subprocess; subprocess.run(["sleep", "300"])`
      Then the call fails with "timeout"
      And the result's sandbox.unenforced is [files, network, signals, cleanup, resources]
      And no process runs "sleep 300"

    Scenario: A required guarantee that is missing runs nothing
      Given an executor with { isolation: none, require: [files] }
      And a writable skill context
      When I run the python tool `print("ran")`
      Then the call fails with "unavailable"
      And the result's error.hint contains "does not enforce files"
      And the result's stdout is ""
