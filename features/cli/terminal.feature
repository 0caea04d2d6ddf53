Feature: The command on a terminal
  A person at a terminal wants to see a change before it is kept, and to stop a run with Ctrl-C. A terminal also obeys
  what is printed to it, and a tool may be a stranger's. "␛" stands for the escape character.

  Rule: A dry run shows what would change

    @slow
    Scenario: A dry run shows a diff, in colour only on a terminal, and keeps nothing
      Given the file "notes.txt" with "old"
      And the file "{skill}/a.py" with "open('notes.txt', 'w').write('new'); open('logo.png', 'wb').write(bytes(99))"
      When a pseudo-terminal runs `inline-tool run {skill}/a.py --dry-run`
      Then the shell's status is 0
      And the shell's stdout holds `␛[31m-old␛[39m`
      And the shell's stdout holds `␛[32m+new␛[39m`
      And the shell's stdout holds `b/logo.png differ`
      And the shell's stdout holds `2 changes, not kept, as this is a dry run`
      When a pseudo-terminal runs `NO_COLOR=1 inline-tool run {skill}/a.py --dry-run --write`
      Then the shell's stdout holds `+new`
      And the shell's stdout lacks `␛`
      When the shell runs `inline-tool run {skill}/a.py --dry-run --json`
      Then the shell's JSON has { success: true, committed: false }
      And the shell's stdout holds `+new`
      And the sandbox holds only "notes.txt"
      And "notes.txt" holds "old"

  Rule: Stopping the command stops the tool, and keeps nothing

    @slow
    Scenario: Ctrl-C ends the tool and leaves the directory as it was
      Given the skill has a script "nap" that writes a file and then sleeps
      When Ctrl-C is typed to `inline-tool run {skill} --write` once the tool sleeps
      Then the shell's status is 130
      And the shell's stdout holds `(cancelled)`
      And the sleeping script has been ended, and its file was not kept

    Scenario: So does SIGTERM
      Given the skill has a script "nap" that writes a file and then sleeps
      When SIGTERM is sent to `inline-tool run {skill} --write --json` once the tool sleeps
      Then the shell's status is 143
      And the shell's JSON has { error: { code: cancelled }, committed: false }
      And the sleeping script has been ended, and its file was not kept

  Rule: A tool cannot steer the terminal

    @slow
    Scenario: Nothing that a tool names, writes, prints or raises can steer the terminal
      Given the file "{skill}/a.py":
        """
        import sys
        evil = "\x1b]0;owned\x07\x1b[2J\x9b2J\u202e"
        open(evil + "\r\n  added    forged", "w").write(evil)
        print(evil)
        if sys.argv[1:]: raise ValueError(evil)
        return evil
        """
      When a pseudo-terminal runs `T="inline-tool run {skill}/a.py"; $T --dry-run; $T --write -- fail; $T --write --json; inline-tool log`
      Then the shell's stdout holds `\x1b]0;owned\x07\x1b[2J\x9b2J\u202e\r\`
      And the shell's output has no control characters but colours

    @needs-tmux @slow
    Scenario: A real terminal obeys such a name, but not when the command shows it
      Given the file "{skill}/a.py" with "open('\x1b]0;owned\x07', 'w')"
      When a tmux window runs `inline-tool run {skill}/a.py --write`
      Then the shell's output holds `added    \x1b]0;owned\x07`
      And the window's title is not "owned"
      When a tmux window runs `echo *`
      Then the window's title is "owned"
