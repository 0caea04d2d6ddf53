Feature: Long output goes to disk, and the model reads it in pages

  Scenario: The model gets a summary and a tool to read the rest, in a store that lasts for the turn
    Given the turn has these tools:
      """
      report: print("start " + "é😀\"\n" * 4000 + "end", end="")
      """
    When in a turn the model replies:
      """
      - { call: report }
      - { call: read_artifact, with: { id: $artifact } }
      - { call: read_artifact, with: { id: $artifact, offset: $next } }
      - { call: read_artifact, with: { id: $artifact, offset: $next } }
      """
    Then the turn's outcomes are "artifact, result, result, result"
    And the model is first offered "report"
    And the model is last offered "report, read_artifact"
    And the model is sent result 1 like { artifact_id: "art_…", total_chars: 20009, summary: "start…end", hint: "…read_artifact…" }
    And the model is sent result 4 like { next_offset: <absent> }
    And the pages that the model read add up to `'start ' + 'é😀"\n'.repeat(4000) + 'end'`
    And the model is sent no result over 12,000 characters

  Scenario Outline: The line is at 12,000 characters of the JSON that the model would see
    Given the turn has these host tools:
      """
      text: () => 'x'.repeat(<length> - '{"value":""}'.length)
      """
    When in a turn the model replies { call: text }
    Then the turn's outcomes are "<outcome>"

    Examples:
      | length | outcome  |
      | 12000  | result   |
      | 12001  | artifact |

  Scenario: The model is told when the executor had already cut the output
    Given an executor with { limits: { maxOutputBytes: 20000 } }
    And the turn has these tools:
      """
      report: print("x" * input_data["length"])
      """
    When in a turn the model replies { call: report, with: { length: 15000 } }, { call: report, with: { length: 50000 } }
    Then the model is sent result 1 like { hint: "The whole output is stored…", truncated: <absent> }
    And the model is sent result 2 like { hint: "…only its start and end are stored…read_artifact…", truncated: true }

  Scenario: A long failure stays a failure, and its details go to the store
    Given the turn has these tools:
      """
      noisy: |
        print("\x01" * 50000)
        raise ValueError("\x02" * 50000)
      """
    When in a turn the model replies { call: noisy }
    Then the turn's outcomes are "failure:exception"
    And the model is sent result 1 like { error: "ValueError…", artifact_id: "art_…", reflection: "…" }
    And the model is sent no result over 12,000 characters

  Scenario: A store that is passed in serves the later turns of the same conversation only
    Given an artifact store
    And the turn has these host tools:
      """
      text: () => 'x'.repeat(13000)
      """
    And the turn has { conversationId: ada }
    When in a turn the model replies { call: text }
    Then the artifact is its owner's alone, and lasts for an hour
    When in the next turn the model replies { call: read_artifact, with: { id: $artifact, offset: 12995 } }
    Then the model is sent result 2 like { text: xxxxx }
    Given the turn has { conversationId: eve }
    When in the next turn the model replies { call: read_artifact, with: { id: $artifact, offset: 12995 } }
    Then the turn's outcomes are "failure:not-found"

  Scenario: Turns that pass no store share none
    Given the turn has these host tools:
      """
      text: () => 'x'.repeat(13000)
      """
    When in a turn the model replies { call: text }
    And in the next turn the model replies { call: read_artifact, with: { id: $artifact } }
    Then the model is sent result 2 like { error: "…expired…", hint: "…again…" }

  Scenario: An id is never a path
    Given an artifact store
    And the sample artifact, beside the store
    And the turn has { conversationId: support-42 }
    When in a turn the model replies [{ call: read_artifact, with: { id: "../{sample}" } }, { call: read_artifact, with: { id: "{folder}/{sample}" } }, { call: read_artifact, with: { id: 7 } }]
    Then the turn's outcomes are "failure:not-found, failure:not-found, denied:validation"
    Given the sample artifact, as it was written
    When in a turn the model replies [{ call: read_artifact, with: { id: "{sample}" } }, { call: read_artifact, with: { id: "{sample}", offset: 999 } }]
    Then the turn's outcomes are "result, denied:validation"

  Scenario: A store that cannot be written costs the middle of the output, not the turn
    Given an artifact store
    And the artifact store's folder is replaced by a file
    And the turn has these host tools:
      """
      text: () => 'start' + 'x'.repeat(13000) + 'end'
      """
    When in a turn the model replies { call: text }
    Then the turn's outcomes are "result"
    And the model is sent result 1 like { summary: "start…end", truncated: true }
    And the turn's problems are like [{ source: artifacts }]

  Scenario: Statistics, and clean-up by conversation
    Given an artifact store
    And the artifact "one" of conversation "ada" with "é"
    And the artifact "two" of conversation "ada" with "two"
    And the artifact "three" of conversation "../eve" with "three"
    And the file "{artifacts}/notes.txt" with "not an artifact"
    Then the artifact store's stats() gives { count: 3, totalBytes: 10 }
    And the artifact store's read("{one}") gives { text: é, conversationId: ada }
    And the artifact store's removeConversation("ada") gives 2
    And the artifact store's read("{one}") gives <absent>
    And the artifact store's read("{three}") gives { text: three }
    And the artifact store's folder holds 2 files
    And the artifact store's removeConversation() gives { code: invalid-option }

  Scenario: Clean-up by age
    Given an artifact store
    And the artifact "kept" of conversation "ada" with "kept"
    And an artifact store with { ttlMs: 20 }
    And the artifact "one" of conversation "ada" with "one"
    And the artifact "two" of conversation "ada" with "two"
    When the artifacts are 50 ms older
    Then the artifact store's read("{one}") gives <absent>
    And the artifact store's removeExpired() gives 1
    And the artifact store's stats() gives { count: 1 }
    Given the artifact "three" of conversation "ada" with "three"
    When the artifacts are 50 ms older
    And an artifact store
    Then the artifact store's folder holds 1 file

  Scenario: A store that stays open clears away old artifacts as new ones come
    Given an artifact store with { ttlMs: 20 }
    And the artifact "old" of conversation "ada" with "old"
    When the artifacts are 50 ms older
    And the artifact store has been open for another minute
    And the artifact "new" of conversation "ada" with "new"
    Then the file of the artifact "{old}" soon goes

  Scenario Outline: What is found under an artifact's name
    Given an artifact store
    And the sample artifact, <form>
    Then the artifact store's read("{sample}") gives <read>
    And the artifact store's removeExpired() gives 0
    And the artifact store's folder holds 1 file

    Examples:
      | form                            | read                                                   |
      | as it was written               | { text: Grüße from a long report }                     |
      | with a byte order mark and CRLF | { text: Grüße from a long report }                     |
      | from a later version            | { code: invalid-file, message: "…version 2…Upgrade…" } |
      | cut short                       | { code: invalid-file, message: "…damaged…" }           |
      | as a link to a file outside     | <absent>                                               |
      | as a FIFO                       | <absent>                                               |

  Scenario: A store's wrong options are named
    Given the file "{outside}/file" with "x"
    Then opening an artifact store with { ttlMs: -1 } is refused with "…ttlMs…"
    And opening an artifact store with { dir: "{outside}/file" } is refused with "…Give a directory…"
