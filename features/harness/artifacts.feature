Feature: Long output goes to disk, and the model reads it in pages
  A tool can print far more than a model should be sent. The harness keeps such output as an artifact, and the model
  reads only the pages that it needs. "$artifact" and "$next" are the latest id and offset that the model was sent.

  Rule: A result of over 12,000 characters becomes an artifact

    Scenario: The model gets a summary and a tool to read the rest, in a store that lasts for the turn
      Given the turn has these tools:
        """
        report: print("start " + "é😀\"\n" * 4000 + "end", end="")
        """
      When in a turn the model:
        | calls "report"                                              |
        | calls "read_artifact" with { id: $artifact }                |
        | calls "read_artifact" with { id: $artifact, offset: $next } |
        | calls "read_artifact" with { id: $artifact, offset: $next } |
      Then the turn's outcomes are "artifact, result, result, result"
      And the model is first offered "report"
      And the model is last offered "report, read_artifact"
      And the model is sent result 1 like { artifact_id: "art_…", total_chars: 20009, summary: "start…end", hint: "…read_artifact…" }
      And the model is sent result 4 like { next_offset: <absent> }
      And the pages that the model read add up to what the tool printed
      And the model is sent no result over 12,000 characters

    Scenario Outline: The line is at 12,000 characters of the JSON that the model would see
      Given a host tool "text" that returns <characters> characters
      When in a turn the model calls "text"
      Then the turn's outcomes are "<outcome>"

      Examples:
        | characters | JSON  | outcome  |
        | 11988      | 12000 | result   |
        | 11989      | 12001 | artifact |

    Scenario: A long failure stays a failure, and its details go to the store
      Given the turn has these tools:
        """
        noisy: |
          print("\x01" * 50000)
          raise ValueError("\x02" * 50000)
        """
      When in a turn the model calls "noisy"
      Then the turn's outcomes are "failure:exception"
      And the model is sent result 1 like { error: "ValueError…", artifact_id: "art_…", reflection: "…" }
      And the model is sent no result over 12,000 characters

    Scenario: The model is told when the executor had already cut the output
      Given an executor with { limits: { maxOutputBytes: 20000 } }
      And the turn has these tools:
        """
        report: print("x" * input_data["length"])
        """
      When in a turn the model calls "report" with { length: 15000 }, then calls "report" with { length: 50000 }
      Then the model is sent result 1 like { hint: "The whole output is stored…", truncated: <absent> }
      And the model is sent result 2 like { hint: "…only its start and end are stored…read_artifact…", truncated: true }

    Scenario: A store that cannot be written costs the middle of the output, not the turn
      Given an artifact store
      And someone runs `rmdir {artifacts}; touch {artifacts}`
      And a host tool "text" that returns 13000 characters
      When in a turn the model calls "text"
      Then the turn's outcomes are "result"
      And the model is sent result 1 like { summary: "start…end", truncated: true }
      And the turn's problems are like [{ source: artifacts }]

  Rule: An artifact can be read in its own conversation only

    Scenario: A store that is passed in serves the later turns of the same conversation only
      Given an artifact store
      And a host tool "text" that returns 13000 characters
      And the turn has { conversationId: ada }
      When in a turn the model calls "text"
      Then the artifact is its owner's alone, and lasts for an hour
      When in the next turn the model calls "read_artifact" with { id: $artifact, offset: 12995 }
      Then the model is sent result 2 like { text: xxend }
      Given the turn has { conversationId: eve }
      When in the next turn the model calls "read_artifact" with { id: $artifact, offset: 12995 }
      Then the turn's outcomes are "failure:not-found"

    Scenario: Turns that pass no store share none
      Given a host tool "text" that returns 13000 characters
      When in a turn the model calls "text"
      And in the next turn the model calls "read_artifact" with { id: $artifact }
      Then the model is sent result 2 like { error: "…expired…", hint: "…again…" }

    Scenario: An id is never a path
      Given an artifact store
      And the sample artifact, beside the store
      And the turn has { conversationId: support-42 }
      When in a turn the model calls "read_artifact" with { id: "../{sample}" } and "read_artifact" with { id: "{folder}/{sample}" } and "read_artifact" with { id: 7 }
      Then the turn's outcomes are "failure:not-found, failure:not-found, denied:validation"
      Given the sample artifact, as it was written
      When in a turn the model calls "read_artifact" with { id: "{sample}" } and "read_artifact" with { id: "{sample}", offset: 999 }
      Then the turn's outcomes are "result, denied:validation"

  Rule: A store clears away what has expired, or what the host names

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
      When 50 ms pass
      Then the artifact store's read("{one}") gives <absent>
      And the artifact store's removeExpired() gives 1
      And the artifact store's stats() gives { count: 1 }
      Given the artifact "three" of conversation "ada" with "three"
      When 50 ms pass
      And an artifact store
      Then the artifact store's folder holds 1 file

    Scenario: A store that stays open clears away old artifacts as new ones come
      Given an artifact store with { ttlMs: 20 }
      And the artifact "old" of conversation "ada" with "old"
      When 50 ms pass
      And 60000 ms pass, by the process's clock alone
      And the artifact "new" of conversation "ada" with "new"
      Then the file of the artifact "{old}" soon goes

  Rule: A store reads only its own kind of file, and names what is wrong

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
      When I try to open an artifact store with { ttlMs: -1 }
      Then it throws "invalid-option" and says "ttlMs"
      When I try to open an artifact store with { dir: "{outside}/file" }
      Then it throws "invalid-option" and says "Give a directory"
