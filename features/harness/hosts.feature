Feature: The harness inside someone else's program

  Scenario: Turns that share a signal raise no warning, and leave nothing that keeps the host alive
    Then a host that runs 30 turns at once, each with a day to spare, prints nothing else and exits

  Scenario: Without the AI SDK, the error names the install command
    Then a host that lacks the AI SDK can open an artifact store, and is told by runTurn to "npm install ai@6"

  Scenario: The manual's examples run
    Then every example in "docs/harness.md" runs

  Scenario: The example takes any provider, and keeps the model from editing the tests
    Then the turn example, given a model behind the Anthropic package, prints "write_file: failure denied" and "passed after 1 test runs":
      """
      - { call: write_file, with: { path: median.test.mjs, text: "" } }
      - { call: write_file, with: { path: median.mjs, text: "export const median = (n) => (n.length % 2 ? 2 : 2.5);" } }
      """
