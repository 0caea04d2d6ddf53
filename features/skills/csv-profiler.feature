Feature: The example skill profiles a CSV file
  examples/csv-profiler is a whole skill, to try the library with and to copy from. Its one script describes the columns
  of a table, and points out what looks wrong in them.

  Background:
    Given a writable skill context
    When loadSkill reads "examples/csv-profiler"

  Rule: It describes each column of a table

    Scenario: It writes a report beside the table
      Given the file "people.csv":
        """
        name,age,city,zip
        Ada,30,Rome,00100
        Bo,n/a,rome,00100
        <b>|Cy,50,Oslo,0150
        Di,10,Oslo,0150
        Ed,20,Oslo,0150
        Fay,ten,Oslo,0150
        """
      When the loaded tool "profile" is called with { args: [people.csv] }
      Then the call succeeds
      And the loaded tools are "profile"
      And loadSkill gives no warning
      And the changes are "added people.profile.md"
      And the result's stdout contains ""age" is a number column, but holds "ten""
      And the result's stdout contains ""city" spells one value in several ways: "Rome", "rome""
      And "people.profile.md" contains "| age | number | 1 | 5 | 10 to 50, median 25, mean 27.5 |"
      And "people.profile.md" contains "| zip | text | 0 | 2 |"
      And "people.profile.md" contains ""\<b\>\|Cy" (1)"

    Scenario Outline: It reads what spreadsheets save: <line>
      When the loaded tool "profile" is called with { args: ["-"], stdin: "<table>" }
      Then the call succeeds
      And "profile.md" contains "<line>"

      Examples:
        | table                                                | line                      |
        | \uFEFFsep=;\r\nid;sum\r\n1;1.234,5\r\n2;0,5\r\n      | 0.5 to 1234.5             |
        | Sales,,\r\r,,\rid,day,\r1,31/01/2024,\r2,1/2/2024,\r | 2024-01-31 to 2024-02-01  |
        | id\tday\r1\t01/02/2024                               | day or the month may come |
        | id;sum\r1;1.234                                      | read as 1.234; if that is |
        | a,b\r1,2\r3\r1,2                                     | cells: 1, first on line 3 |

  Rule: It writes no report of a table that it cannot read

    Scenario Outline: It says what is wrong and writes nothing: <words>
      When the loaded tool "profile" is called with <call>
      Then the call fails with "exit"
      And the result's stderr contains "<words>"
      And the sandbox holds only ""

      Examples:
        | call                                      | words                           |
        | { args: [gone.csv] }                      | Cannot read gone.csv            |
        | { args: ["-"] }                           | it holds no rows                |
        | { args: ["-"], stdin: "a,b\r1,\"2\r3,4" } | opens on line 2 is never closed |
        | { args: [a.csv, --output, a.csv] }        | would overwrite                 |
