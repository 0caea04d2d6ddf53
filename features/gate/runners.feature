Feature: Every runner gives the same verdict for the same run
  A host reads one kind of verdict, whichever of the eight runners a project uses. The tests of these projects are
  named after what they do: "calls" connects to a web server on the host, "serves" to one that it started itself, and
  "quits" prints that all passed and exits with 0.

  Rule: Tests are counted alike, in a copy of the project

    Scenario Outline: Passing tests pass, and nothing that they write is kept
      Given a project for <runner> with a test that passes, one that skips and one that writes
      When I ask the gate for a verdict
      Then the gate says "pass" with 2 passed, 0 failed and 1 skipped
      And the verdict has an info that mentions "<runner>: 2/3 tests passed"
      And the tree is as it was at first

      Examples:
        | runner      |
        | unittest    |
        | node --test |

      @slow
      Examples:
        | runner |
        | mocha  |
        | jest   |
        | vitest |

      @needs-pytest @slow
      Examples:
        | runner |
        | pytest |

      @needs-go @slow
      Examples:
        | runner  |
        | go test |

      @needs-cargo @slow
      Examples:
        | runner     |
        | cargo test |

    @needs-go @needs-cargo @slow
    Scenario: A project in four languages runs them all
      Given a project for unittest with a test that fails
      And a project for node --test with a test that fails
      And a project for go test with a test that passes and one that fails
      And a project for cargo test with a test that passes and one that fails
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 4 failed
      And the verdict has an error that mentions "test_it.py" and "the clue"
      And the verdict has an error that mentions "it.test.js" and "the clue"
      And the verdict has an error that mentions "Test_1_fails" and "the clue"
      And the verdict has an error that mentions "Cargo.toml" and "the clue"
      And the verdict's record.callIds is {trackedIds}
      And the verdict's record.callIds.length is 4
      Given a read-only skill context
      Then the gate gives the same verdict again

    @needs-system-cargo @slow
    Scenario: The system's cargo serves as well as rustup's
      Given a project for cargo test with a test that passes
      And the gate looks for programs only in "/usr/bin"
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed

  Rule: Tests have no network, and a live call is neither a pass nor a failure

    Scenario Outline: Live calls alone cannot be judged, even where the context grants the network
      Given a project for <runner> with a test that passes and one that calls
      And a writable skill context with { network: true }
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate" with 1 passed, 1 failed
      And the web server has { connections: 0 }

      Examples:
        | runner   |
        | unittest |

      @slow
      Examples:
        | runner      |
        | node --test |
        | mocha       |
        | jest        |
        | vitest      |

      @needs-pytest @slow
      Examples:
        | runner |
        | pytest |

      @needs-go @slow
      Examples:
        | runner  |
        | go test |

      @needs-cargo @slow
      Examples:
        | runner     |
        | cargo test |

    @slow
    Scenario: The live call succeeds outside the gate
      Given a project for unittest with a test that calls
      And a writable skill context with { network: true }
      When I run the python tool `import test_it; test_it.It().test_0_calls()`
      Then the call succeeds
      And the web server has { connections: 1 }

    @slow
    Scenario Outline: A test that fails for its own reasons is a failure, even beside a live call
      Given a project for <runner> with a test that calls, one that fails and one that passes
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, 2 failed
      And the verdict has an error that mentions "1_fails" and "wrong sum"
      And the verdict has a warning that mentions "0_calls" and "live network"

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

    @needs-go @slow
    Scenario: A Go test that panics over a live call does not hide a later failure
      Given a project for go test with a test that passes, one that panics and one that fails
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, 2 failed
      And the verdict has an error that mentions "2_fails"

    @every-backend @slow
    Scenario Outline: A test's own loopback server never makes it fail
      Given a project for <runner> with a test that serves
      When I ask the gate for a verdict
      Then the gate says "pass"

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

  Rule: A run that does not reach its end is a failure

    Scenario Outline: Printing "all passed" and exiting with 0 earns no pass
      Given a project for <runner> with a test that passes, one that quits and one that passes
      When I ask the gate for a verdict
      Then the gate says "fail"
      And the verdict has an error that mentions "exit"

      Examples:
        | runner   |
        | unittest |

      @slow
      Examples:
        | runner      |
        | node --test |
        | mocha       |
        | jest        |
        | vitest      |

      @needs-pytest @slow
      Examples:
        | runner |
        | pytest |

      @needs-go @slow
      Examples:
        | runner  |
        | go test |

      @needs-cargo @slow
      Examples:
        | runner     |
        | cargo test |

    @slow
    Scenario Outline: A time-out is a failure, and names what was running
      Given a project for <runner> with a test that passes and one that hangs
      When I ask the gate for a verdict with { timeoutMs: <ms> }
      Then the gate says "fail"
      And the verdict has an error that mentions "<named>" and "timed out after <ms> ms"

      Examples:
        | runner      | ms   | named      |
        | unittest    | 3000 | 1_hangs    |
        | node --test | 3000 | it.test.js |
        | jest        | 1000 | the run    |

    @slow
    Scenario Outline: A compiled project times out too, whether in its build or in a test
      Given a project for <runner> with a test that passes and one that hangs
      When I ask the gate for a verdict with { timeoutMs: <ms> }
      Then the gate says "fail"
      And the verdict has an error that mentions "timed out after <ms> ms"

      @needs-go
      Examples:
        | runner  | ms   |
        | go test | 4000 |

      @needs-cargo
      Examples:
        | runner     | ms   |
        | cargo test | 3000 |

    @slow
    Scenario: A time-out stays a failure beside a live call
      Given a project for node --test with a test that calls and one that hangs
      When I ask the gate for a verdict with { timeoutMs: 4000 }
      Then the gate says "fail"
