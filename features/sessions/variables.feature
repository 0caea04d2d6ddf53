@every-backend @needs-sessions
Feature: A session keeps variables
  An agent works step by step, as in a notebook or a shell. In a session each call finds what earlier calls in its
  language left, and still has its own input, arguments and output.

  Background:
    Given a writable skill context holding "sub/notes.txt" with "first"
    And a session

  Rule: Python is a notebook

    Scenario: A table outlasts a call that raises
      When I run the python tool `table = [1, 2, 3]`
      And I run the python tool `table.append(4); 1 / 0`
      Then the call fails with "exception"
      And the result's state is kept
      When I run the python tool `return sum(table)`
      Then the call returns 10
      And the result has { state: kept, notices: [], exitCode: 0, sandbox: { staging: copy } }
      And the result is plain JSON

    Scenario: A traceback shows the line of an earlier call
      Given a python tool:
        """
        def share(part, whole):
            return part / whole
        """
      When I execute the inline tool
      And I run the python tool `share(1, 0)`
      Then the traceback's frames are "call-2.py:1, call-1.py:2"
      And the result's error.traceback contains "return part / whole"

    Scenario: Exiting ends the call, and not the interpreter
      When I run the python tool `import sys; kept = 1; sys.exit(3)`
      Then the result has { exitCode: 3, state: kept, error: { code: exit } }
      When I run the python tool `exit()`
      And I run the python tool `return kept`
      Then the call returns 1

    Scenario: What is awaited in one call can be awaited in the next
      When I run the python tool `import asyncio; await asyncio.sleep(0); task = asyncio.create_task(asyncio.sleep(0.01, 7))`
      And I run the python tool `return await task`
      Then the call returns 7

    Scenario: A replaced stdout is put back
      When I run the python tool `import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print(1)`
      And I execute the inline tool
      Then the call prints "1"
      When I run the python tool `sys.stdout.close()`
      And I run the python tool `print(2)`
      Then the call prints "2"
      When I run the python tool `import os; sys.stdout = os.fdopen(1, "w", 1)`
      And I run the python tool `sys.stdout = os.fdopen(1, "w", 1); sys.stdout.close()`
      And I run the python tool `with open("own", "w"): print(3)`
      Then the call prints "3"

    Scenario Outline: An exit in a task ends the call's other tasks: <code>
      When I run the python tool `import asyncio, sys`
      And I run the python tool `async def leave(): sys.exit(1)`
      And I run the python tool `<code>; open("after", "w")`
      Then the call fails with "exit"
      When I run the python tool `await asyncio.sleep(0.1); return 1`
      Then the result has { value: 1, changes: [] }

      Examples:
        | code                                                          |
        | task = asyncio.create_task(leave()); await asyncio.sleep(0.02) |
        | await asyncio.gather(leave())                                 |

    Scenario: A file that has taken descriptor 1 stays the tool's
      When I run the python tool `import os; os.close(1); log = open("log", "w"); log.write("one");`
      And I run the python tool `log.write("two"); print("out")`
      Then the call prints "out"
      And "log" holds "onetwo"

    Scenario: A pipe and a port that a later call closes are closed
      When I run the python tool `import socket, subprocess; cat = subprocess.Popen("cat", stdin=-1, stdout=-1); server = socket.create_server(("127.0.0.1", 0))`
      And I run the python tool `at = server.getsockname(); server.close(); said = cat.communicate(b"hi")[0]; socket.create_server(at); return said.decode()`
      Then the call returns hi

    @slow
    Scenario: A pool of processes uses a function from an earlier call
      When I run the python tool `def double(n): return 2 * n`
      And I run the python tool `import multiprocessing; return multiprocessing.Pool(2).map(double, [1, 2])`
      Then the call returns [2, 4]

  Rule: JavaScript and TypeScript share their variables

    Scenario: A name can be declared again, and older functions see the new value
      When I run the javascript tool `const x = 1; function half() { return 0; } function sum() { return x + half(); }`
      And I run the typescript tool `const x: number = await Promise.resolve(40); function half(): number { return 2; }`
      And I run the javascript tool `return sum()`
      Then the call returns 42

    Scenario: Every kind of declaration lasts
      Given a javascript tool:
        """
        import path, { sep as slash } from 'node:path'
        const crypto = require('node:crypto'), { a, b: [c = 3, ...rest] } = { a: 1, b: [, 4] }
        let unset, host = 'mine'
        class Box { size = early() }
        [5].forEach(() => {})
        for (var i = 0; i < 2; i++) { var inner = i }
        for (var key in { k: 1 });
        function early() { return 6 }
        """
      When I execute the inline tool
      And I run the typescript tool `import os from 'node:os'; enum Side { Left, Right }`
      And I run the javascript tool `return [path.sep, slash, typeof crypto.hash, a, c, rest, unset ?? 0, host, new Box().size, i, inner, key, os.EOL, Side.Right]`
      Then the call returns ["/", "/", function, 1, 3, [4], 0, mine, 6, 2, 1, k, "\n", 1]

    Scenario: A name that Node has too is hidden from the session's code alone
      Given the file "lib.js" with "exports.describe = (text) => [new URL(text).host, typeof process.env]"
      When I run the javascript tool `const URL = 'http://a/', { Buffer = 1 } = {}; function process() { return { URL, Buffer: [].URL ?? Buffer }; } class Event { static URL = Event.name }`
      And I run the javascript tool `return [require('./lib.js').describe(URL), process(), process.name, Event.URL, ((URL) => URL)(2)]`
      Then the call returns [[a, object], { URL: "http://a/", Buffer: 1 }, process, Event, 2]

    Scenario: A name that a module is given can be declared too
      When I run the javascript tool `const __dirname = 'mine', module = 1; function where() { return __dirname; } return where()`
      Then the call returns mine
      When I run the javascript tool `return [__dirname, module]`
      Then the call returns [mine, 1]
      When I run the javascript tool `const require = missing()`
      And I run the javascript tool `return [require('path').sep, __dirname]`
      Then the call returns ["/", mine]

    Scenario: Until it is really set, such a name is each call's own
      When I run the javascript tool `const require = missing()`
      And I run the javascript tool `return require.main === module`
      Then the call returns true

    Scenario: A notice tells of the promises that a failed call has abandoned
      When I run the javascript tool `const data = (async () => { await new Promise((go) => setTimeout(go, 50)); })(); null.x`
      Then the result has { state: kept, notices: ["…never settle…"] }
      When I run the javascript tool `void (async () => { await new Promise((go) => setTimeout(go, 50)); })(); process.exit(0)`
      Then the result has { success: true, notices: ["…never settle…"] }
      When I run the javascript tool `await null; null.x`
      Then the result has { state: kept, notices: [] }

    Scenario: A stack shows the line of an earlier call
      Given a javascript tool:
        """
        const unused = 1;
        function sizeOf(list) {
          return list.length;
        }
        """
      When I execute the inline tool
      And I run the javascript tool `sizeOf(null)`
      Then the traceback's frames are "call-1.js:3, call-2.js:1"
      And the result's error.traceback contains "return list.length;"

    Scenario: Neither an exit nor a late error ends the interpreter
      When I run the javascript tool `let kept = 1; process.exit(3); kept = 2`
      Then the result has { exitCode: 3, state: kept, error: { code: exit } }
      When I run the javascript tool `setTimeout(() => { throw new Error('late'); }, 20);`
      And I run the bash tool `sleep 0.3`
      Then the result's stderr contains "Error: late"
      When I run the javascript tool `return kept`
      Then the call returns 1

    Scenario Outline: Nothing runs after process.exit: <code>
      When I run the javascript tool `const after = () => { console.log('after'); process.exitCode = 1; }; <code>`
      Then the result has { success: true, stdout: "", stderr: "" }
      When I run the javascript tool `await new Promise((go) => setTimeout(go, 20));`
      Then the result has { success: true, stdout: "", stderr: "", state: kept }

      Examples:
        | code                                                                      |
        | try { process.exit(0); } catch { after(); } finally { after(); }          |
        | (async () => { await null; process.exit(0); })().catch(after)             |
        | await new Promise(() => setTimeout(() => after(process.exit(0)), 1));     |
        | await new Promise(() => setImmediate(() => after(process.exit(0))));      |

    Scenario: An exit among other immediates leaves none of them waiting
      When I run the javascript tool `setImmediate(() => process.exit(3)); setImmediate(() => (globalThis.ran = 1)); null.x`
      Then the result has { state: kept, notices: [], error: { code: exception } }
      When I run the javascript tool `await new Promise((go) => setTimeout(go, 20)); return [ran, process.getActiveResourcesInfo().includes('Immediate')]`
      Then the call returns [1, false]

    Scenario: An exit with reads or writes under way gets a notice
      When I run the javascript tool `require('fs').stat('.', () => {}); process.exit(0)`
      Then the result has { success: true, notices: ["…still reading or writing…"] }

    Scenario: A call waits for its files, its stdin and its main function
      Given the call has { stdin: "line\n" }
      And a javascript tool:
        """
        require('readline').createInterface({ input: process.stdin }).on('line', console.log);
        const out = require('fs').createWriteStream('out');
        const main = () => new Promise((go) => setTimeout(go, 20)).then(() => out.end('ab'));
        if (require.main === module) { main(); }
        """
      When I execute the inline tool
      Then the call prints "line"
      And "out" holds "ab"

    Scenario: What a failed call's callbacks write goes with it
      Given the file "large":
        """
        {3,000,000 × x}
        """
      When I run the javascript tool `const fs = require('fs'); fs.promises.readFile('large').then(() => fs.writeFileSync('late', '')); null.x`
      And I run the javascript tool `await new Promise((go) => setTimeout(go, 100));`
      Then the result has { success: true, changes: [] }

    Scenario: Reads and writes that never end get a notice
      When I run the javascript tool `const again = () => require('fs').stat('.', again); again();`
      Then the result has { success: true, notices: ["…still reading or writing…"] }

    Scenario: A descriptor that has taken the number of stdin is left open
      When I run the javascript tool `const fs = require('fs'); fs.closeSync(0); const fd = fs.openSync('sub/notes.txt');`
      Given the call has { stdin: given }
      When I run the javascript tool `return [fd, fs.readFileSync(fd, 'utf8'), await require('stream/consumers').text(process.stdin)]`
      Then the call returns [0, first, given]

    Scenario: A function that is wrapped calls the wrapper
      When I run the javascript tool `function down(n) { return n && down(n - 1); } let calls = 0; const plain = down; down = (n) => (calls++, plain(n)); down(3); return calls`
      Then the call returns 4

  Rule: Bash is a shell

    Scenario: A call is its own main script, and parses its own arguments
      Given the call has { args: [-a] }
      When I run the bash tool `[[ ${BASH_SOURCE[0]} == "$0" ]] && getopts a name && echo $name`
      And I execute the inline tool
      Then the call prints "a"

    Scenario Outline: An EXIT trap runs as its own call ends: <code>
      Given the call has { args: [left] }
      When I run the bash tool `x=1`
      And I run the bash tool `x=2; trap 'echo "$1 with $?" >&2; <last>' EXIT TERM; <code>`
      Then the result has { stderr: "left with <seen>\n", exitCode: <status>, state: <state> }
      When I run the bash tool `echo $x; exit`
      Then the result has { stdout: "<x>\n", stderr: "", state: kept }

      Examples:
        | code   | last        | seen | status | state    | x |
        | false  | :           | 1    | 1      | kept     | 2 |
        | true   | x=3; exit 3 | 0    | 3      | kept     | 3 |
        | exit 2 | :           | 2    | 2      | restored | 1 |

    Scenario Outline: An EXIT trap runs once, with the call's options: <code>
      When I run the bash tool `<code>`
      Then the result has { stdout: "<out>", exitCode: <status>, state: kept }
      When I run the bash tool `exit`
      Then the result has { stdout: "", state: kept }

      Examples:
        | code                                                    | out   | status |
        | set -e; trap 'false; echo bye' EXIT                     |       | 1      |
        | set -u; trap 'echo $unset bye' EXIT                     |       | 1      |
        | trap 'echo bye' EXIT; continue                          | bye\\n | 0      |
        | trap 'echo bye; trap "echo again" EXIT' EXIT            | bye\\n | 0      |
        | eval "set -- $(trap -p EXIT)"; trap "$3; echo bye" EXIT | bye\\n | 0      |

    Scenario: Other traps work as in a script
      When I run the bash tool `f() { trap 'echo 2' RETURN; echo 1; }; f; trap - RETURN; trap 'exit 9' ERR; trap - ERR; false; echo 3`
      Then the result's stdout is "1\n2\n3\n"

    Scenario: POSIX mode lasts too
      When I run the bash tool `x=1; export POSIXLY_CORRECT=1; exit`
      And I run the bash tool `echo $x $POSIXLY_CORRECT`
      Then the call prints "1 1"

    Scenario: A function that needs an option which is off by now comes back too
      When I run the bash tool `shopt -s extglob; eval 'f() { echo !(x); }'; shopt -u extglob; x=1; exit`
      And I run the bash tool `echo $x $(type -t f) ${HOME:+home}`
      Then the call prints "1 function home"

    Scenario Outline: The folder, variables and functions last, also past <ending>
      When I run the bash tool `cd sub; export A=1; declare -A map=([k]="two words"); unset LANG; f() { echo "f $1"; }; <code>`
      Then the result has { exitCode: <status>, state: kept }
      When I run the bash tool `cat notes.txt; echo " $(printenv A) ${map[k]} ${LANG-unset} $(f x)"; false; true`
      Then the call prints "first 1 two words unset f x"

      Examples:
        | ending         | code                | status |
        | a plain end    | :                   | 0      |
        | an exit        | exit 3              | 3      |
        | set -e         | set -eu; false; A=2 | 1      |
        | a redirection  | exec >/dev/null 3>&1 | 0     |

    Scenario Outline: What a function has for itself does not outlast it: <code>
      When I run the bash tool `x=outer; main() { local x=inner; eval "$1"; }`
      Given the call has { limits: { timeoutMs: <ms> } }
      When I run the bash tool `<code>`
      Then the result's state is <state>
      Given the call has { limits: {} }
      When I run the bash tool `echo $x ${ONCE-gone}`
      Then the call prints "outer gone"

      Examples:
        | code                     | ms    | state    |
        | ONCE=1 main 'exit 1'     | 30000 | restored |
        | ONCE=1 main 'sleep 600'  | 300   | restored |
        | set -e; f() { local x=inner; false; }; ONCE=1 f | 30000 | kept     |

    Scenario: Options and the stack of folders last past an exit
      When I run the bash tool `pushd sub; pushd /; set -EP; shopt -s nocasematch; uid=1; export BASH_ENV=/dev/null; exit`
      And I run the bash tool `[[ -o errtrace && -o physical && a == A ]] && popd >/dev/null && cat notes.txt && echo " $uid $BASH_ENV ${#DIRSTACK[@]}"`
      Then the call prints "first 1 /dev/null 2"

    Scenario: A shell that kills its own group ends no other language
      When I run the javascript tool `const x = 1`
      And I run the bash tool `trap 'kill 0' EXIT; sleep 600 &`
      And I run the javascript tool `return x`
      Then the result has { value: 1, state: kept }
      And no process runs "sleep 600"

    Scenario: A job of an earlier call can be waited for
      When I run the bash tool `(sleep 0.1; exit 7) &`
      And I run the bash tool `wait $!; echo $?`
      Then the call prints "7"

  Rule: Each call has its own options

    Scenario Outline: Input, arguments, stdin and variables in <language>
      Given the call has { input: 1, args: [a], stdin: one, env: { GIVEN: x } }
      When I run the <language> tool `<code>`
      Then the call prints "1 a one x"
      Given the call has { input: 2, args: [b], stdin: two, env: {} }
      When I execute the inline tool
      Then the call prints "2 b two none"

      Examples:
        | language   | code                                                                                                                           |
        | python     | import os, sys; print(input_data, sys.argv[1], sys.stdin.read(), os.environ.get("GIVEN", "none"))                              |
        | javascript | let text = ''; for await (const part of process.stdin) text += part; console.log(input_data, process.argv[2], text, process.env.GIVEN ?? 'none') |
        | bash       | echo "$(< "$TOOL_INPUT") $1 $(cat) ${GIVEN-none}"                                                                              |

    Scenario Outline: A new input replaces a variable of that name in <language>
      When I run the <language> tool `<code>`
      Given the call has { input: 2 }
      When I run the <language> tool `return input_data`
      Then the call returns 2

      Examples:
        | language   | code                 |
        | python     | input_data = 1       |
        | javascript | const input_data = 1 |

    Scenario Outline: Host functions in <language>
      Given the call has the host function add
      When I run the <language> tool `<add>`
      Then the call returns 3
      Given the call has the host function fail
      When I run the <language> tool `<fail>`
      Then the call fails with "exception" and says "out of stock"

      Examples:
        | language   | add                         | fail              |
        | python     | return host.add(1, 2)       | host.fail()       |
        | javascript | return await host.add(1, 2) | await host.fail() |

    Scenario: A variable that Python reads only as it starts gets a notice
      Given the call has { env: { PYTHONHASHSEED: "1" } }
      When I run the python tool `pass`
      Then the result's notices contains "PYTHONHASHSEED"

  Rule: Some tools run as ordinary calls

    Scenario Outline: <what> sees the session's files and not its variables
      Given the file "tool.py" with "return [open('made').read(), 'x' in globals()]"
      When I run the python tool `x = 1; open("made", "w").write("yes")`
      Given the tool is <tool>
      And the call has <call>
      When I execute the inline tool
      Then the call returns ["yes", false]
      And the result has { state: kept, notices: <notices> }

      Examples:
        | what                 | tool                                                                                       | call                          | notices            |
        | A script             | { root: "{sandbox}", script: tool.py }                                                     | {}                            | []                 |
        | An entry             | { code: "def f(): return [open('made').read(), 'x' in globals()]", entry: f }              | {}                            | []                 |
        | A tool that narrows  | { code: "return [open('made').read(), 'x' in globals()]", capabilities: { writes: false } } | {}                           | ["…capabilities…"] |
        | A call that reads more | { code: "return [open('made').read(), 'x' in globals()]" }                               | { readPaths: ["{outside}"] }  | ["…readPaths…"]    |
