Feature: Staging
  An overlay costs what changed. A copy works anywhere. Both give the same changes.

  @needs-overlay
  Scenario Outline: Random file operations, under an overlay
    Given an executor with { isolation: bubblewrap }
    Then random operations with overlay staging, <way>, match a plain copy and revert to the original

    Examples:
      | way        |
      | directly   |
      | in a draft |

  @every-backend
  Scenario Outline: Random file operations, on a copy
    Then random operations with copy staging, <way>, match a plain copy and revert to the original

    Examples:
      | way        |
      | directly   |
      | in a draft |

  @needs-overlay
  Scenario: auto takes an overlay where it can
    Given an executor with { isolation: bubblewrap }
    And a writable skill context
    When I run the python tool `pass`
    Then the result's sandbox.staging is overlay

  @needs-overlay
  Scenario: auto falls back on a copy for a directory that holds a mount
    When a host with a tmpfs of 1000000 bytes at "{sandbox}/mounted" runs:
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

  Scenario: The mirror is kept between calls, contexts and executors
    Given an executor with { spares: 0 }
    And the file "notes.txt" with "first"
    And a writable skill context with { staging: copy }
    Then a tool finds the same copy of "notes.txt" in a second call, and under a new executor and context

  Scenario: More than 200,000 changed files are refused
    Given an executor with { limits: { timeoutMs: 280000 } }
    And a writable skill context
    When a tool makes 200001 names
    Then the call fails with "limit" and says "200,000"
    And the result's error.limit is changedFiles
    And the sandbox holds only ""
