Feature: Backends
  auto takes the first backend that passes a real probe. It never falls back on none.

  @every-backend
  Scenario: A result names the backend that diagnose() found
    Given a writable skill context
    When I run the python tool `pass`
    Then the result names the backend and the guarantees that diagnose() does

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

  @needs-bwrap @needs-landlock
  Scenario Outline: What auto does on a lesser machine
    When a host on a machine <lack> runs:
      """
      const executor = new InlineToolExecutor();
      const { sandbox, error } = await executor.execute({ language: 'javascript', code: '1' }, await SkillContext.open({ sandboxDir }));
      console.log(sandbox.isolation, error?.code, (await executor.diagnose()).advice.join(' '));
      """
    Then the host's output has "<outcome>" and "<cure>"

    Examples:
      | lack                       | outcome            | cure                       |
      | without bwrap              | landlock undefined | apt-get install bubblewrap |
      | without user namespaces    | landlock undefined | bwrap cannot start         |
      | without bwrap or python3   | null unavailable   | apt-get install python3    |
