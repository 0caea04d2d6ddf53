@every-backend
Feature: Drafts
  A draft gathers the work of several calls, so that a host can look it over before any of it lands. Calls and the
  host's writes in a draft see one another. The directory sees none of them until commit().

  Background:
    Given the file "docs/old.txt" with "old"
    And a writable skill context holding "notes.txt" with "first"
    And a draft

  Rule: Work in a draft builds up, and lands as one commit

    @slow
    Scenario: Several steps land as one commit
      When I write "from the host" to "host.txt"
      And I run the python tool `import shutil; shutil.copy("host.txt", "notes.txt"); shutil.rmtree("docs"); open("brief", "w")`
      And I run the python tool `import os; os.remove("brief"); return sorted(os.listdir())`
      Then the call returns [host.txt, notes.txt]
      And reading "notes.txt" gives "from the host"
      And the draft's changes are "deleted docs, deleted docs/old.txt, added host.txt, modified notes.txt"
      And the draft's diff contains "+from the host"
      And the tree is as it was at first
      When I commit the draft
      Then the sandbox holds only "host.txt, notes.txt"
      And the history is "draft"
      When I revert the last commit
      Then the tree is as it was at first

    Scenario: A call that cannot write sees the draft too, and a script can come from it
      When I write "print(open('notes.txt').read()); open('x', 'w')" to "tools/show.py"
      And I write "drafted" to "notes.txt"
      And the tool is { root: "{sandbox}/tools", script: show.py, capabilities: { writes: false } }
      And I execute the inline tool
      Then the call fails with "denied"
      And the result's stdout is "drafted\n"

  Rule: What fails or is discarded leaves nothing

    Scenario: A failed call adds nothing to the draft
      When I run the python tool `open("a", "w"); 1 / 0`
      Then the call fails with "exception"
      And the changes are "added a"
      But the draft's changes are ""

    Scenario: A discarded draft leaves nothing, and takes no more calls
      When I run the python tool `open("a", "w")`
      Then the draft's changes are "added a"
      When I discard the draft
      Then the tree is as it was at first
      When I try to execute the inline tool
      Then it throws "closed"

  Rule: A draft's commit never overwrites a later edit

    Scenario: The host's edit stands, and the draft stays open
      When I run the python tool `open("notes.txt", "w").write("tool"); open("a", "w")`
      And the file "notes.txt" with "host"
      And I try to commit the draft
      Then it throws "conflict" and says "notes.txt"
      And "notes.txt" holds "host"
      And "a" does not exist
      And reading "notes.txt" gives "tool"

  Rule: A draft holds only what it changed

    Scenario: A file that a draft has only touched follows the directory
      Given a writable skill context holding "a" with "old"
      And a draft
      When I run the python tool `import os; os.utime("a", (1, 1))`
      And the file "a" with "newer"
      Then reading "a" gives "newer"
      When I run the python tool `open("a", "a").write("!")`
      And I commit the draft
      Then "a" holds "newer!"
