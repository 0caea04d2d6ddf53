Feature: What a turn keeps count of, and that nothing late changes it

  Scenario: A turn without tools
    When in a turn the model replies { say: Hello. }
    Then the turn's text is like "Hello."
    And the turn's outcomes are ""
    And the turn's citations are like []
    And the turn's problems are like []
    And the turn's decision is like { repairs: 0, blockedTools: [], toolsUsed: [] }

  Scenario: Tokens add up, everything leaves a trace, and another try after a failure is a repair
    Given the turn has these tools:
      """
      invert: return 1 / input_data["n"]
      """
    When in a turn the model replies { call: invert, with: { n: 0 } }, { call: invert, with: { n: 2 } }
    Then the turn's usage is like { inputTokens: 400, outputTokens: 40, totalTokens: 440 }
    And the turn's traces are like [{ type: model, status: completed }, { type: tool, name: invert, status: failed }, { type: reflection, status: completed }, { type: model }, { type: tool, status: completed }, { type: model }]
    And the turn's decision is like { repairs: 1, spent: { steps: 3, toolCalls: 2, reflections: 1 } }
    And the turn's outcomes and decision cannot be changed

  Scenario: A host tool that finishes late is told to stop, and changes nothing in the turn
    Given the turn has these host tools:
      """
      deaf: async (_, { abortSignal }) => {
        await new Promise((resolve) => abortSignal.addEventListener('abort', resolve));
        await sleep(400);
        notes.finished = true;
        return { citations: [{ title: 'Too late' }] };
      }
      """
    And the turn has { budget: { timeoutMs: 2000 } }
    When in a turn the model replies { call: deaf }
    Then the turn stops as "deadline"
    And the turn's outcomes are "timeout"
    And once the host has noted "finished", the turn is as it was when it ended
    And the turn's traces are like [{ type: model }, { type: tool, status: timed_out }]
    And the turn's citations are like []

  Scenario: A host tool that keeps the timers from firing is still late
    Given the turn has these host tools:
      """
      busy: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000)
      """
    And the turn has { budget: { timeoutMs: 2000 } }
    When in a turn the model replies { call: busy }
    Then the turn stops as "deadline"
    And the turn's outcomes are "timeout"

  Scenario: A host tool that rejects late does not take the host down
    Given the turn has these host tools:
      """
      sore: async () => { cancel(); await sleep(300); notes.failed = true; throw new Error('late'); }
      """
    When in a turn the model replies { call: sore }
    Then the turn's outcomes are "failure:cancelled"
    And once the host has noted "failed", the turn is as it was when it ended

  Scenario Outline: A commit that has begun is finished and reported before the turn ends
    Given a writable skill context
    And the turn has these tools:
      """
      many: |
        for n in range(600): open(f"{n:04}.txt", "w").write("x")
      """
    And the turn is given confirmWrite as `<confirm>`
    And the turn is cancelled once "0000.txt" is in the directory
    And the turn's record hook is `() => (notes.files = fs.readdirSync('{sandbox}').length)`
    When in a turn the model replies { call: many }
    Then the turn stops as "cancelled"
    And the turn's outcomes are like [{ kind: result }]
    And the directory holds 600 files as the turn ends

    Examples:
      | confirm    |
      | undefined  |
      | () => true |
