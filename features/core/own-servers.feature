@every-backend @guard
Feature: A tool's own servers and terminals
  Test runners and dev tools start a server and talk to it. That needs no grant of the network, and gives no way to the
  host's listeners.

  Rule: A tool listens on loopback, and connects to itself

    @old-kernel
    Scenario: A Python server, asked by a thread and by a child
      Given a read-only skill context
      And a python tool:
        """
        import socket, subprocess, sys, threading
        with socket.create_server(("127.0.0.1", 0)) as free: port = free.getsockname()[1]
        server = socket.create_server(("", port))
        threading.Thread(target=lambda: [server.accept()[0].send(b"!") for _ in range(2)], daemon=True).start()
        ask = f"import socket; print(socket.create_connection(('localhost', {port}), 60).recv(1).decode(), end='')"
        subprocess.run([sys.executable, "-S", "-c", ask], check=True)
        client = socket.socket()
        client.connect(("127.0.0.1", port))
        return client.recv(1).decode()
        """
      When I execute the inline tool
      Then the call returns "!"
      And the result's stdout is "!"

    Scenario: A Node server, asked many times at once
      Given a read-only skill context
      And a javascript tool:
        """
        const server = require('http').createServer((_, response) => response.end('!'));
        await new Promise((resolve) => server.listen(0, resolve));
        const ask = async () => (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
        const answers = await Promise.all(Array.from({ length: 20 }, ask));
        server.close().closeAllConnections();
        return answers.join('').length;
        """
      When I execute the inline tool
      Then the call returns 20

    @old-kernel @needs-forks
    Scenario Outline: A Unix socket in $TMPDIR
      Given a read-only skill context with { network: <network>, readPaths: ["{outside}"] }
      And a python tool:
        """
        import os, socket
        os.chdir(os.environ["TMPDIR"])
        server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        server.bind("own")
        server.listen()
        client.connect("own")
        client.send(b"!")
        return server.accept()[0].recv(1).decode()
        """
      When I execute the inline tool
      Then the call returns "!"

      Examples:
        | network |
        | false   |
        | true    |

  Rule: No listener of the host's comes within reach that way

    Scenario Outline: Not by <way>
      Given a writable skill context with { readPaths: ["{outside}"] }
      And the host listens on TCP, UDP and Unix sockets
      And a python tool:
        """
        import os
        from socket import *
        <code>
        s.send(b"?")
        s.settimeout(5)
        s.recv(1)
        """
      When I execute the inline tool
      Then the host was reached 0 times
      But the same tool succeeds with no isolation
      And the host was reached 1 time

      @old-kernel
      Examples: The common ways
        | way                     | code                                                                                                  |
        | a link in scratch space | link = os.environ["TMPDIR"] + "/s"; os.symlink("{outside}/socket", link); s = socket(AF_UNIX); s.connect(link) |
        | another spelling        | s = socket(); s.connect(("0.0.0.0", {tcp}))                                                           |

      Examples: The rest
        | way                    | code                                                                                            |
        | sending before connect | s = socket(); s.sendto(b"?", MSG_FASTOPEN, ("127.0.0.1", {tcp}))                                |
        | a datagram's address   | s = socket(AF_INET, SOCK_DGRAM); s.sendto(b"?", ("127.0.0.1", {udp})); s.settimeout(5); s.recv(1); exit() |

    @needs-shared-loopback
    Scenario: Nor by listening on the same port at another address
      Given a read-only skill context
      And the host listens on TCP, UDP and Unix sockets
      When I run the python tool `from socket import *; own = create_server(("127.0.0.2", {tcp})); create_connection(("127.0.0.1", {tcp})).recv(1)`
      Then the call fails with "denied"
      And the host was reached 0 times
      But the same tool succeeds with no isolation

    @needs-shared-loopback
    Scenario: A tool's listener takes connections from loopback alone, and shares no port
      Given a read-only skill context
      And a python tool:
        """
        from socket import *
        s = socket()
        s.setsockopt(SOL_SOCKET, SO_REUSEPORT, 1)
        try: s.setsockopt(SOL_SOCKET, SO_BINDTODEVICE, b"")
        except PermissionError: pass
        return [s.getsockopt(SOL_SOCKET, SO_BINDTODEVICE, 16).decode().strip("\0"), s.getsockopt(SOL_SOCKET, SO_REUSEPORT)]
        """
      When I execute the inline tool
      Then the call returns [lo, 0]
      But with no isolation it returns ["", 1]

  Rule: A tool has terminals of its own, and can ask about the machine

    @old-kernel
    Scenario: A child runs in a pseudo-terminal
      Given a read-only skill context
      When I run the python tool `import os, pty, subprocess; near, far = pty.openpty(); subprocess.run("test -t 1 && echo yes", shell=True, stdout=far); return os.read(near, 9).decode()`
      Then the call returns "yes\r\n"

    Scenario: A terminal of the host's stays closed
      Given a read-only skill context
      And the host has a terminal
      When I run the python tool `import os; os.open("{terminal}", os.O_RDWR | os.O_NOCTTY)`
      Then the result's success is false
      But the same tool succeeds with no isolation

    Scenario: Interfaces, processors and memory
      Given a read-only skill context
      When I run the javascript tool `const os = require('os'); return [os.networkInterfaces().lo[0].address, os.cpus().length > 0, os.freemem() > 0, process.memoryUsage().rss > 0]`
      Then the call returns ["127.0.0.1", true, true, true]
