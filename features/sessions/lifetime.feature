@every-backend
Feature: How long a session lasts
  Servers, caches and scratch files last as long as the session does, for all languages, and nothing lasts longer.

  Background:
    Given a read-only skill context holding "page.txt" with "hello"

  @needs-sessions
  Rule: Scratch space and processes last from call to call

    Scenario: A server that Bash started answers Python and JavaScript, until the session is closed
      Given a session
      And the file "serve.py":
        """
        import http.server, os, socketserver
        server = socketserver.TCPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
        os.symlink(str(server.server_address[1]), os.environ["TMPDIR"] + "/port")
        server.serve_forever()
        """
      When I run the bash tool `python3 serve.py & until [ -L "$TMPDIR/port" ]; do sleep 0.01; done`
      And I run the python tool `import os, urllib.request as web; return web.urlopen("http://127.0.0.1:%s/page.txt" % os.readlink(os.environ["TMPDIR"] + "/port")).read().decode()`
      Then the call returns hello
      When I run the javascript tool `return (await fetch('http://127.0.0.1:' + require('fs').readlinkSync(process.env.TMPDIR + '/port') + '/page.txt')).text()`
      Then the call returns hello
      And a process runs "python3 serve.py"
      When I close the session
      Then no process runs "python3 serve.py"

    Scenario: Two sessions share nothing
      Given a session
      When I run the python tool `import os; x = 1; open(os.path.expanduser("~/mine"), "w").close()`
      Given a session
      When I run the python tool `import os; return ["x" in globals(), os.listdir(os.environ["HOME"])]`
      Then the call returns [false, []]

    Scenario: Calls take turns in the order in which they came
      Given a session
      Then 8 calls at once in the session count from 1 to 8

    @guard
    Scenario Outline: The guards hold in <language>
      Given the file "{outside}/secret" with "hidden"
      And a session
      When I run the <language> tool `<code>`
      Then the call fails with "denied"
      Given a read-only skill context with { readPaths: ["{outside}"] }
      And a session
      When I execute the inline tool
      Then the call succeeds

      Examples:
        | language   | code                                            |
        | python     | open("{outside}/secret")                        |
        | javascript | require('fs').readFileSync('{outside}/secret'); |
        | bash       | cat {outside}/secret                            |

  @needs-sessions
  Rule: Nothing outlasts the session

    Scenario Outline: Closing the <what> ends it
      Given a draft
      And a session
      When I run the bash tool `setsid sleep 604 &`
      Then a process runs "sleep 604"
      When I close the <what>
      Then no process runs "sleep 604"
      When I try to execute the inline tool
      Then it throws "closed"

      Examples:
        | what     |
        | session  |
        | draft    |
        | context  |
        | executor |

    Scenario: An idle session is emptied, and goes on
      Given a session with { idleMs: 400 }
      When I run the python tool `x = 1`
      And I run the bash tool `y=1; touch ~/file; sleep 605 & sleep 0.6`
      Then the result's state is kept
      When no process of the host's is left but its parents
      And I run the bash tool `echo "[$y$(ls ~)]"`
      Then the result has { stdout: "[]\n", state: lost, notices: ["…idleMs…"] }
      When I run the python tool `return "x" in globals()`
      Then the result has { value: false, state: lost }
      When I execute the inline tool
      Then the result's state is kept

    Scenario: A host with an open session exits, and takes the session along
      When a host runs:
        """
        const executor = new InlineToolExecutor({ isolation });
        const session = await executor.openSession(await SkillContext.open({ sandboxDir, writable: true }));
        await executor.execute({ code: 'x = 1' }, session);
        console.log((await executor.execute({ language: 'bash', code: 'yes & setsid sleep 606 &' }, session)).state);
        """
      Then the host prints "kept"
      And no process of the host's is left

    @needs-landlock
    Scenario: A host lives on while it waits for a session that the watchdog has killed
      When a host runs:
        """
        const executor = new InlineToolExecutor({ isolation: 'landlock' });
        const session = await executor.openSession(await SkillContext.open(), { limits: { maxProcesses: 2 } });
        const zombie = 'os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT)';
        const code = `import os, threading; threading.Timer(0.02, lambda: [${zombie} for _ in range(90)]).start()`;
        let result = await executor.execute({ code }, session);
        for (let calls = 0; calls < 9000 && result.state !== 'lost'; calls++) result = await executor.execute({ code: '1' }, session);
        console.log(result.state);
        """
      Then the host prints "lost"

    Scenario: A host that is killed takes the session along
      When a host is killed as soon as it prints:
        """
        const executor = new InlineToolExecutor({ isolation });
        const session = await executor.openSession(await SkillContext.open({ sandboxDir }));
        await executor.execute({ language: 'javascript', code: 'setInterval(() => {}, 100);' }, session);
        await executor.execute({ code: 'import time; print(); time.sleep(600)' }, session, { onOutput: console.log });
        """
      Then no process of the host's is left

  Rule: A mistake of the host's is named

    @needs-sessions
    Scenario: A host function cannot run code in the session that waits for it
      Given a session
      And the call has the host function nest
      When I run the python tool `host.nest("1")`
      Then the call fails with "exception" and says "takes one call at a time"

    Scenario: A bad option
      When I try to open a session with { idleMs: -1 }
      Then it throws "invalid-option" and says "idleMs"

    Scenario: A backend that could not end a session's processes opens none
      Given an executor with { isolation: none }
      When I try to open a session with {}
      Then it throws "unavailable" and says "namespaces, bubblewrap or landlock"
