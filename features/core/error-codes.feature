@every-backend
Feature: Choosing the error code
  A host acts on the code of an error, and a tool can print or raise anything. So a tool's words may earn a hint, but
  they choose the code only when the host can confirm them.

  Background:
    Given a read-only skill context

  Rule: A refusal or a limit gets its code when it really happened

    Scenario Outline: The system reports the failure
      Given the host listens on TCP, UDP and Unix sockets
      When I run the <language> tool `<code>`
      Then the call fails with "<error>"

      Examples:
        | language   | error         | code                                                                                            |
        | python     | out-of-memory | bytearray(1 << 40)                                                                              |
        | python     | denied        | import socket; socket.create_connection(("127.0.0.1", {tcp}))                                   |
        | python     | denied        | open("a.txt", "w")                                                                              |
        | javascript | out-of-memory | new ArrayBuffer(2 ** 31)                                                                        |
        | javascript | denied        | await require('events').once(require('net').connect({tcp}, '127.0.0.1'), 'connect')             |
        | javascript | denied        | try { require('fs').writeFileSync('a', '') } catch (cause) { throw new Error('no', { cause }) } |

    @needs-bash
    Scenario Outline: Words that name a path which this sandbox refuses choose the code
      When I run the <language> tool `<code>`
      Then the call fails with "denied" and says "a.txt"
      And the result's error.capability is writes

      Examples:
        | language   | code                                                              |
        | bash       | echo x > a.txt                                                    |
        | bash       | touch a.txt                                                       |
        | bash       | python3 -c 'open("a.txt", "w")'                                   |
        | bash       | node -e 'fs.writeFileSync("a.txt", "")'                           |
        | python     | import subprocess; subprocess.run(["touch", "a.txt"], check=True) |
        | javascript | require('child_process').execSync('touch a.txt')                  |

  Rule: Words alone change no code

    @slow
    Scenario Outline: Words that only sound like a refusal or a limit leave the code alone
      When I run the <language> tool `<code>`
      Then the call fails with "<error>" and says "<words>"
      And the result's error.capability is null

      Examples:
        | language   | error     | words         | code                                                                                             |
        | python     | exception | new thread    | raise RuntimeError("can't start new thread")                                                     |
        | python     | exception | MemoryError   | raise MemoryError("the cache is full")                                                           |
        | python     | exception | refused       | raise ConnectionRefusedError(111, "Connection refused")                                          |
        | python     | exception | too large     | raise OSError(27, "File too large")                                                              |
        | python     | exception | a.txt         | raise PermissionError(13, "Permission denied", "a.txt")                                          |
        | python     | exception | readonly      | import sqlite3; raise sqlite3.OperationalError("attempt to write a readonly database")           |
        | python     | exit      | unreachable   | import sys; sys.exit("Network is unreachable")                                                   |
        | python     | exception | exit status 1 | import subprocess; subprocess.run("echo connection refused >&2; exit 1", shell=True, check=True) |
        | javascript | exception | ECONNREFUSED  | throw new Error('connect ECONNREFUSED')                                                          |
        | javascript | exception | allocation    | throw new RangeError('Array buffer allocation failed')                                           |
        | javascript | exception | mock          | throw Object.assign(new Error('mock'), { code: 'ECONNREFUSED', syscall: 'connect' })             |
        | typescript | exception | mock          | throw Object.assign(new Error('mock' as string), { code: 'EROFS', syscall: 'open', path: 'a' })  |
        | javascript | exit      | out of memory | console.error('JavaScript heap out of memory'); process.exit(134)                                |

      @needs-bash
      Examples:
        | language | error | words           | code                                                                  |
        | bash     | exit  | 3 logins failed | echo "3 logins failed, connection refused" >&2; exit 1                |
        | bash     | exit  | for user bob    | echo "permission denied for user bob" >&2; exit 1                     |
        | bash     | exit  | the replica     | echo "the replica is on a read-only file system" >&2; exit 1          |
        | bash     | exit  | the printer     | echo "the printer is out of memory" >&2; exit 1                       |
        | bash     | exit  | status 153      | exit 153                                                              |
        | bash     | exit  | status 134      | echo "JavaScript heap out of memory" >&2; exit 134                    |
        | bash     | exit  | /api/users      | echo "error: /api/users: permission denied" >&2; exit 1               |
        | bash     | exit  | config.yml      | echo "app: /srv/no/config.yml: No such file or directory" >&2; exit 1 |
        | bash     | exit  | gone.txt        | cat gone.txt                                                          |

    @needs-bash
    Scenario: Such words earn a hint, where the call lacks what they speak of
      When I run the bash tool `echo "3 logins failed, connection refused" >&2; exit 1`
      Then the result's error.hint contains "If it needs the network"
      Given a read-only skill context with { network: true }
      When I execute the inline tool
      Then the call fails with "exit"
      And the result's error.hint is null

  Rule: The message is the most telling line of the tool's output

    @needs-bash
    Scenario Outline: The message has the line that says most, not the one that came last
      When I run the bash tool `<code>`
      Then the call fails with "exit" and says "<words>"

      Examples:
        | code                                                                                | words                             |
        | node -e "null.x"                                                                    | TypeError: Cannot read properties |
        | node -e "require('gone')"                                                           | Error: Cannot find module 'gone'  |
        | node -e "Promise.reject(new RangeError('late'))"                                    | RangeError: late                  |
        | node -e "throw 'plain' + ' text'"                                                   | : plain text                      |
        | python3 -c "None.x"                                                                 | AttributeError: 'NoneType'        |
        | printf 'panic: nil map\\n\\ngoroutine 1 [running]:\\nmain.main()\\n' >&2; exit 2    | panic: nil map                    |
        | printf 'npm error Missing script\\nnpm error A complete log is at x\\n' >&2; exit 1 | Missing script                    |
        | ls --nonsense                                                                       | --nonsense                        |
