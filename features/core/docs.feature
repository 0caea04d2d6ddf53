Feature: The manual's examples run
  People copy examples, so each one in the manual is run as it is written, and must print what its page says. The pages
  of the optional parts have their scenarios beside those parts.

  Rule: The code on each page runs

    @needs-sessions
    Scenario: The README
      Then every example in "README.md" runs

    @slow
    Scenario: The API reference
      Then every example in "docs/api.md" runs

    @slow
    Scenario: The page on changes
      Then every example in "docs/changes.md" runs

    @slow @needs-sessions
    Scenario: The page on sessions
      Then every example in "docs/sessions.md" runs

    @slow
    Scenario: The page on security
      Then every example in "docs/security.md" runs

    @slow
    Scenario: The page on ordinary programs
      Then every example in "docs/programs.md" runs

    @slow
    Scenario: The page on performance
      Then every example in "docs/performance.md" runs

    @slow
    Scenario: The page on the journal
      Then every example in "docs/journal.md" runs

  Rule: The programs in examples/ run

    @slow
    Scenario: The licence report
      Then the example "licence-report.js" prints "denied: the skill context is read-only"

    @slow
    Scenario: The code-mod
      Then the example "code-mod.js" prints "+export const total = sum(prices);"

    @slow @needs-pandas @needs-sessions
    Scenario: The notebook
      Then the example "notebook.js /usr/bin/python3" prints "[4 rows x 3 columns]…variables are kept…a PNG of…4 rows after the undo"

  Rule: No page goes unchecked

    Scenario: Nothing is left out
      Then each page with an example has a scenario, and each link between pages leads somewhere
