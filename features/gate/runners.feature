Feature: Every runner gives the same verdict for the same run
  The tests of these projects are named after what they do: "calls" connects to a server on the host, "serves" to
  one that it started itself, and "quits" prints that all passed and exits with 0.

  Scenario Outline: Passing tests pass, and nothing that they write is kept
    Given a project for <runner> with a test that passes, one that skips and one that writes
    When I ask the gate for a verdict
    Then the gate says "pass" with 2 passed, 0 failed and 1 skipped
    And an info of the gate mentions "<runner>: 2/3 tests passed"
    And the project's directory is as it was

    Examples:
      | runner      |
      | unittest    |
      | node --test |
      | mocha       |
      | jest        |
      | vitest      |

    @needs-pytest
    Examples:
      | runner |
      | pytest |

    @needs-go
    Examples:
      | runner  |
      | go test |

    @needs-cargo
    Examples:
      | runner     |
      | cargo test |

  Scenario Outline: A test that fails for its own reasons is a failure, even beside a live call
    Given a project for <runner> with a test that calls, one that fails and one that passes
    When I ask the gate for a verdict
    Then the gate says "fail" with 1 passed, 2 failed
    And an error of the gate mentions "1_fails" and "wrong sum"
    And a warning of the gate mentions "0_calls" and "live network"

    Examples:
      | runner      |
      | unittest    |
      | node --test |
      | mocha       |
      | jest        |
      | vitest      |

    @needs-pytest
    Examples:
      | runner |
      | pytest |

    @needs-go
    Examples:
      | runner  |
      | go test |

    @needs-cargo
    Examples:
      | runner     |
      | cargo test |

  Scenario Outline: Live calls alone cannot be judged, even where the context grants the network
    Given a project for <runner> with a test that passes and one that calls
    And the project's context has { network: true }
    When I ask the gate for a verdict
    Then the gate says "unable_to_evaluate" with 1 passed, 1 failed
    And the project's tests never reached that server

    Examples:
      | runner      |
      | unittest    |
      | node --test |
      | mocha       |
      | jest        |
      | vitest      |

    @needs-pytest
    Examples:
      | runner |
      | pytest |

    @needs-go
    Examples:
      | runner  |
      | go test |

    @needs-cargo
    Examples:
      | runner     |
      | cargo test |

  @every-backend
  Scenario Outline: A test's own loopback server never makes it fail
    Given a project for <runner> with a test that serves
    When I ask the gate for a verdict
    Then the gate says "pass" where the sandbox has a loopback, and "unable_to_evaluate" elsewhere

    Examples:
      | runner      |
      | unittest    |
      | node --test |
      | mocha       |
      | jest        |
      | vitest      |

    @needs-pytest
    Examples:
      | runner |
      | pytest |

    @needs-go
    Examples:
      | runner  |
      | go test |

    @needs-cargo
    Examples:
      | runner     |
      | cargo test |

  Scenario Outline: Printing "all passed" and exiting with 0 earns no pass
    Given a project for <runner> with a test that passes, one that quits and one that passes
    When I ask the gate for a verdict
    Then the gate says "fail"
    And an error of the gate mentions "exit"

    Examples:
      | runner      |
      | unittest    |
      | node --test |
      | mocha       |
      | jest        |
      | vitest      |

    @needs-pytest
    Examples:
      | runner |
      | pytest |

    @needs-go
    Examples:
      | runner  |
      | go test |

    @needs-cargo
    Examples:
      | runner     |
      | cargo test |

  Scenario Outline: A time-out is a failure, and names what was running
    Given a project for <runner> with a test that passes and one that hangs
    When I ask the gate for a verdict with { timeoutMs: <ms> }
    Then the gate says "fail"
    And an error of the gate mentions "<named>" and "timed out after <ms> ms"

    Examples:
      | runner      | ms   | named      |
      | unittest    | 3000 | 1_hangs    |
      | node --test | 3000 | it.test.js |
      | jest        | 1000 | the run    |

    @needs-go
    Examples:
      | runner  | ms   | named |
      | go test | 4000 |       |

    @needs-cargo
    Examples:
      | runner     | ms   | named |
      | cargo test | 3000 |       |

  Scenario: A time-out stays a failure beside a live call
    Given a project for node --test with a test that calls and one that hangs
    When I ask the gate for a verdict with { timeoutMs: 4000 }
    Then the gate says "fail"

  Scenario: The live call succeeds outside the gate
    Given a project for unittest with a test that calls
    And a writable skill context with { network: true }
    When I run the python tool `import test_it; test_it.It().test_0_calls()`
    Then the call succeeds
    And the project's tests reached that server

  @needs-go @needs-cargo
  Scenario: A project in four languages runs them all
    Given a project for unittest with a test that fails
    And a project for node --test with a test that fails
    And a project for go test with a test that passes and one that fails
    And a project for cargo test with a test that passes and one that fails
    When I ask the gate for a verdict
    Then the gate says "fail" with 2 passed, 4 failed
    And an error of the gate mentions "test_it.py" and "the clue"
    And an error of the gate mentions "it.test.js" and "the clue"
    And an error of the gate mentions "Test_1_fails" and "the clue"
    And an error of the gate mentions "Cargo.toml" and "the clue"
    And the promotion record names the gate's calls
    And the gate gives the same verdict again, in a read-only context

  @needs-go
  Scenario: A Go test that panics over a live call does not hide a later failure
    Given a project for go test with a test that passes, one that panics and one that fails
    When I ask the gate for a verdict
    Then the gate says "fail" with 1 passed, 2 failed
    And an error of the gate mentions "2_fails"

  @needs-system-cargo
  Scenario: The system's cargo serves as well as rustup's
    Given a project for cargo test with a test that passes
    And the gate looks for programs only in "/usr/bin"
    When I ask the gate for a verdict
    Then the gate says "pass" with 1 passed, 0 failed
