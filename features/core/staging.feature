Feature: Staging
  Staging keeps a call's writes off the directory until they are committed. An overlay costs only what changed, and
  needs bubblewrap. A copy works anywhere.

  Rule: auto takes an overlay where it can, and a copy elsewhere

    @needs-overlay
    Scenario: Under bubblewrap it is an overlay
      Given an executor with { isolation: bubblewrap }
      And a writable skill context
      When I run the python tool `pass`
      Then the result's sandbox.staging is overlay

    @needs-overlay
    Scenario: auto falls back on a copy for a directory that holds a mount
      Given the host's machine has a tmpfs at "mounted" in the sandbox
      When a host runs:
        """
        fs.writeFileSync(`${sandboxDir}/mounted/a`, 'x');
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const { sandbox } = await new InlineToolExecutor().execute({ code: 'open("mounted/a", "a").write("y")' }, context);
        console.log(sandbox.staging, String(await context.read('mounted/a')), fs.readdirSync(`${sandboxDir}/mounted`).length);
        """
      Then the host prints "copy xy 1"

    @needs-landlock
    Scenario: An overlay that was asked for by name is never swapped in silence
      Given an executor with { isolation: landlock }
      And a writable skill context with { staging: overlay }
      When I run the python tool `pass`
      Then the call fails with "unavailable" and says "bubblewrap"

  Rule: A copy is made once

    Scenario: The copy is kept between calls, contexts and executors
      Given an executor with { spares: 0 }
      And the file "notes.txt" with "first"
      And a writable skill context with { staging: copy }
      Then a tool finds the same copy of "notes.txt" in a second call, and under a new executor and context

  Rule: Both give the changes that the tool would have made to a plain directory

    @needs-overlay @slow
    Scenario Outline: Random file operations, under an overlay
      Given an executor with { isolation: <backend> }
      Then random operations with overlay staging, <way>, match a plain copy and revert to the original

      Examples:
        | backend    | way        |
        | namespaces | directly   |
        | namespaces | in a draft |
        | bubblewrap | directly   |

    @every-backend @slow
    Scenario Outline: Random file operations, on a copy
      Then random operations with copy staging, <way>, match a plain copy and revert to the original

      Examples:
        | way        |
        | directly   |
        | in a draft |

  Rule: One call can change only so many files

    # Landlock's supervisor would make each of these links itself, which takes long. The cap is the same for a copy.
    @slow @needs-overlay
    Scenario: More than 200,000 changed files are refused
      Given an executor with { limits: { timeoutMs: 280000 } }
      And a writable skill context
      And a python tool:
        """
        import os
        # Hard links, which cost a fraction of new files.
        for n in range(200_001):
            os.link(str(n - n % 50000), str(n)) if n % 50000 else open(str(n), "w").close()
        """
      When I execute the inline tool
      Then the call fails with "limit" and says "200,000"
      And the result's error.limit is changedFiles
      And the sandbox holds only ""
