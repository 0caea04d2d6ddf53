@needs-bwrap @needs-sandbox-runtime
Feature: The policy for macOS
  macOS itself is untested. Here sandbox-runtime's own generator writes its Seatbelt profile, in a mount namespace that
  is laid out like a Mac, and the profile's rules are evaluated. Paths are those that Seatbelt sees: a link, or a real
  path.

  Rule: A tool writes only where it could on Linux

    @slow
    Scenario: A tool has its working directory and its scratch space
      Given the macOS profile of a writable call
      Then the profile gives:
        | path                   | read | write |
        | {work}/a.txt           | yes  | yes   |
        | {scratch}/tmp/a.txt    | yes  | yes   |
        | {job}/tool.py          | yes  | no    |
        | {runtime}/main.py      | yes  | no    |
        | /private/tmp/claude/a  | no   | no    |
        | /private/tmp/a         | no   | no    |
        | /Users/ada/.ssh/config | no   | no    |
      And its command starts with TMPDIR at "{scratch}/tmp", though sandbox-runtime sets "/tmp/claude"

    @slow
    Scenario: A read-only call can write only its scratch space
      Given the macOS profile of a read-only call
      Then the profile gives:
        | path                | read | write |
        | {work}/a.txt        | yes  | no    |
        | {scratch}/tmp/a.txt | yes  | yes   |

  Rule: A tool reads only what it needs and what it was granted

    @slow
    Scenario: The system's and Homebrew's Python have what they read, with the links on the way and nothing beside those
      Given the macOS profile of a read-only call
      Then the profile gives:
        | path                                                | read | write |
        | /var                                                | yes  | no    |
        | /private/var/select/developer_dir                   | yes  | no    |
        | /private/var/db/xcode_select_link                   | yes  | no    |
        | /Library/Developer/CommandLineTools/usr/bin/python3 | yes  | no    |
        | /opt/homebrew/etc/openssl@3/openssl.cnf             | yes  | no    |
        | /opt/homebrew/etc/my.cnf                            | no   | no    |
        | /private/var/folders/other                          | no   | no    |
        | /etc                                                | yes  | no    |
        | /private/etc/hosts                                  | yes  | no    |
        | /private/etc/sudoers                                | no   | no    |

    @slow
    Scenario: A read path is granted as a link and as what it leads to
      Given the macOS profile of a read-only call that may read "/Users/ada/skills"
      Then the profile gives:
        | path                           | read | write |
        | /Users/ada/skills              | yes  | no    |
        | /Users/ada/src/skills/SKILL.md | yes  | no    |
        | /Users/ada/src/other           | no   | no    |

    @slow
    Scenario: Of the devices, a tool has no terminal and no disk
      Given the macOS profile of a read-only call
      Then the profile gives:
        | path         | read | write |
        | /dev/null    | yes  | yes   |
        | /dev/urandom | yes  | no    |
        | /dev/ttys001 | no   | no    |
        | /dev/disk0   | no   | no    |

  Rule: A tool has no network of its own accord

    @slow
    Scenario: The network is open only when it is granted
      Given the macOS profile of a read-only call
      Then the profile allows no network
      Given the macOS profile of a read-only call with the network
      Then the profile allows the network

  Rule: sandbox-runtime's defaults for the host's home and working directory do not apply

    @slow
    Scenario: A home folder that may be read cannot be written
      Given the macOS profile of a read-only call that may read "/Users/ada"
      Then the profile gives:
        | path                       | read | write |
        | /Users/ada/.npm/_logs/a    | yes  | no    |
        | /Users/ada/.claude/debug/a | yes  | no    |

    @slow
    Scenario: git works in scratch space that lies below the host's working directory
      Given the macOS profile of a read-only call
      Then the profile gives:
        | path                           | read | write |
        | {scratch}/tmp/repo/.git/config | yes  | yes   |

  Rule: Seatbelt refuses a connection with EPERM, as a seccomp filter around the host does here

    @slow
    Scenario Outline: It is explained as the lack of a network: <language>
      Given the host listens on TCP, UDP and Unix sockets
      And a <language> tool `<code>`
      And an executor with { isolation: bubblewrap }
      And the host's machine refuses connect with EPERM
      When a host executes the inline tool
      Then the call fails with "denied" and says "the skill context has no network"
      And the result's stderr contains "<said>"

      Examples:
        | language   | said          | code                                                                    |
        | python     | [Errno 1]     | import urllib.request; urllib.request.urlopen("http://127.0.0.1:{tcp}") |
        | python     | [Errno 1]     | import socket; socket.socket().connect(("127.0.0.1", {tcp}))            |
        | javascript | connect EPERM | await fetch('http://127.0.0.1:{tcp}')                                   |
