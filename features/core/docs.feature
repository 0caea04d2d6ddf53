Feature: The manual's examples run

  Scenario: The README
    Then every example in "README.md" runs

  Scenario: The API reference
    Then every example in "docs/api.md" runs

  Scenario: The page on changes
    Then every example in "docs/changes.md" runs

  Scenario: The licence report
    Then the example "licence-report.js" prints "denied: the skill context is read-only"

  Scenario: The code-mod
    Then the example "code-mod.js" prints "+export const total = sum(prices);"

  Scenario: Nothing is left out
    Then each page with an example has a scenario, and each link between pages leads somewhere
