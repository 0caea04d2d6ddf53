@needs-allow-lists
Feature: An allow-list of hosts
  A skill that talks to one service should not get the whole network. With a list, the kernel leaves a tool one way out:
  a proxy in the host, which decides. Here every name leads to two servers on loopback, at the ports {web} and {secure}.

  Background:
    Given web servers on loopback

  Rule: Ordinary clients reach a listed host unchanged

    @every-backend @guard
    Scenario: urllib, with and without TLS
      Given a context that allows ["api.test:{web}", "*.cdn.test:{secure}", "localhost:{web}", "127.0.0.1:{secure}"]
      And a python tool:
        """
        from urllib.request import urlopen
        urls = ["http://api.test:{web}/hello", "https://a.b.cdn.test:{secure}/hello", "http://api.test:{web}/hello"]
        return [urlopen(url).read().decode() for url in urls]
        """
      When I execute the inline tool
      Then the call returns [hello, hello, hello]
      And the result's connections is [{ host: api.test, port: {web}, allowed: true }, { host: a.b.cdn.test, port: {secure}, allowed: true }]
      And the result's notices is []
      And the result is plain JSON

    @every-backend
    Scenario: Node's fetch, http and https, in a tool and in its child
      Given a context that allows ["api.test:{web}", "api.test:{secure}", "localhost:{web}", "localhost:{secure}"]
      And a javascript tool:
        """
        const get = (url) => new Promise((give) => require(url.split(':')[0]).get(url, (got) => got.toArray().then(give)));
        const texts = [];
        for (const url of ['http://api.test:{web}/hello', 'https://api.test:{secure}/hello'])
          texts.push(await (await fetch(url)).text(), String(await get(url)));
        const code = 'fetch("https://api.test:{secure}/hello").then((got) => got.text()).then(console.log)';
        return [...texts, String(require('child_process').execFileSync('node', ['-e', code])).trim()];
        """
      When I execute the inline tool
      Then the call returns [hello, hello, hello, hello, hello]

    @slow @needs-clients
    Scenario: requests, httpx, curl, git, pip and npm
      Given an executor with { interpreters: { python: /usr/bin/python3 } }
      And the index has the wheel "greeter-1.0"
      And the registry has "greeter@1.0.0"
      And someone runs `git init -q r; git -C r -c user.name=a -c user.email=a@example.com commit -qm first --allow-empty; git clone -q --bare r {www}/r.git; git -C {www}/r.git update-server-info`
      And a context that allows ["api.test:{secure}", "localhost:{web}", "localhost:{secure}"]
      And a bash tool:
        """
        set -e; cd "$TMPDIR"; site=https://api.test:{secure}
        python3 -c "import httpx, requests; print(requests.get('$site/hello').text, httpx.get('$site/hello').text)"
        curl -fsS --cacert {ca} $site/hello; echo
        git clone -q $site/r.git; git -C r log --format=%s
        python3 -m pip -q download --index-url $site/simple greeter; ls *.whl
        npm install --silent --no-audit --no-update-notifier --registry $site/npm/ greeter; ls node_modules
        """
      When I execute the inline tool
      Then the call succeeds
      And the result's stdout is "hello hello\nhello\nfirst\ngreeter-1.0-py3-none-any.whl\ngreeter\n"

    Scenario: An upload and a download of 20 MB, and a server that speaks first
      Given a server at the port {greeter} that speaks first, and answers once it is sent all
      And a context that allows ["localhost:{web}", "localhost:{greeter}"]
      And a python tool:
        """
        import base64, http.client, os, socket, threading, urllib.parse
        proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
        login = {"Proxy-Authorization": "Basic " + base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()}
        data = os.urandom(20_000_000)
        web = http.client.HTTPConnection(proxy.hostname, proxy.port)
        web.request("POST", "http://localhost:{web}/upload", headers={**login, "Content-Length": len(data)})
        threading.Thread(target=web.sock.sendall, args=[data]).start()
        echoed = web.getresponse().read()
        tunnel = http.client.HTTPConnection(proxy.hostname, proxy.port)
        tunnel.set_tunnel("localhost", {greeter}, login)
        tunnel.connect()
        tunnel.sock.sendall(b"." + data)
        tunnel.sock.shutdown(socket.SHUT_WR)
        return [echoed == data, tunnel.sock.makefile().read()[-8:]]
        """
      When I execute the inline tool
      Then the call returns [true, "20000001"]

    Scenario: A large file arrives whole at a slow reader, again and again on one connection
      Given someone runs `head -c 12000000 /dev/urandom | tee big > {www}/big`
      And a context that allows ["localhost:{web}"]
      And a python tool:
        """
        import base64, http.client, os, time, urllib.parse
        proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
        login = {"Proxy-Authorization": "Basic " + base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()}
        plain, tunnel = (http.client.HTTPConnection(proxy.hostname, proxy.port) for _ in range(2))
        tunnel.set_tunnel("localhost", {web}, login)
        def get(line, url):
            line.request("GET", url, headers=login)
            answer = line.getresponse()
            return b"".join(iter(lambda: time.sleep(0.002) or answer.read(300_000), b"")) == open("big", "rb").read()
        return [get(line, url) for line, url in [(plain, "http://localhost:{web}/big"), (tunnel, "/big")] * 2]
        """
      When I execute the inline tool
      Then the call returns [true, true, true, true]

    @every-backend
    Scenario: A tool still reaches a server of its own
      Given a context that allows [api.test]
      And a javascript tool:
        """
        const server = require('http').createServer((_, response) => response.end('own'));
        await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
        const text = await (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
        server.close().closeAllConnections();
        return text;
        """
      When I execute the inline tool
      Then the call returns own
      And the result's connections is []

    Scenario: Servers that answer early, close soon, switch protocols or name a file in UTF-8
      Given a context that allows ["localhost:{web}"]
      And a python tool:
        """
        import base64, http.client, os, time, urllib.parse
        from urllib.request import urlopen
        def ask(path):
            try: return urlopen("http://localhost:{web}/" + path).status
            except OSError as error: return error.code
        proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
        login = {"Proxy-Authorization": "Basic " + base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()}
        line = http.client.HTTPConnection(proxy.hostname, proxy.port)
        line.request("POST", "http://localhost:{web}/early", bytes(30_000_000), login)
        name = urlopen("http://localhost:{web}/named").headers["content-disposition"].encode("latin1").decode()
        status = line.getresponse().status
        while urlopen("http://localhost:{web}/uploaded").read() != b"30000000": time.sleep(0.05)
        urlopen("http://localhost:{web}/early", bytes(30_000_000))
        while urlopen("http://localhost:{web}/uploaded").read() != b"60000000": time.sleep(0.05)
        return [status, {ask("brief") for _ in range(50)}, ask("switch"), name]
        """
      When I execute the inline tool
      Then the call returns [202, [200], 502, é日本]

    Scenario: Node's agents keep to their maxSockets and their timeout, and get over a refusal
      Given a context that allows ["api.test:{web}", "localhost:{web}"]
      And a javascript tool:
        """
        const http = require('http');
        const agent = new http.Agent({ keepAlive: true, maxSockets: 4 });
        const get = (url) => new Promise((give) => http.get(url, { agent }, (got) => give(got.resume().statusCode)).on('error', () => give(0)));
        const repeat = async (length, url) => [...new Set(await Promise.all(Array.from({ length }, () => get(url))))];
        const statuses = [await repeat(200, 'http://api.test:{web}/hello'), await repeat(10, 'http://other.test')];
        const held = http.get('http://api.test:{web}/hold', { agent: new http.Agent({ timeout: 50 }) }).on('error', () => {});
        await new Promise((resolve) => held.on('timeout', resolve));
        held.destroy();
        const last = get('http://other.test');
        agent.destroy();
        statuses.push(await last);
        return statuses;
        """
      When I execute the inline tool
      Then the call returns [[200], [0], 0]

    Scenario: A listed host that is down is no refusal
      Given a context that allows [api.test]
      And lookups give [[]]
      When I run the python tool `import urllib.request; urllib.request.urlopen("https://api.test")`
      Then the call fails with "exception" and says "502 The server could not be reached: its name has no address"
      And the result's connections is [{ host: api.test, port: 443, allowed: true }]

  Rule: Any other host is refused, and the error says what to add

    @every-backend
    Scenario Outline: An unlisted host, in <language>
      Given a context that allows ["api.test:{web}", "localhost:{web}"]
      When I run the <language> tool `<code>`
      Then the call fails with "denied" and says "Network access to other.test:{web} denied: it is not on the allow-list."
      And the result has { error: { capability: network, hint: '… add "other.test:{web}" to network.allow.' }, notices: [] }
      And the result's connections is [{ host: api.test, port: {web}, allowed: true }, { host: other.test, port: {web}, allowed: false }]
      And the names that were looked up are [api.test]
      And the servers got 1 request

      Examples:
        | language   | code                                                                                                            |
        | python     | import urllib.request; urllib.request.urlopen("http://api.test:{web}/redirect?to=http://other.test:{web}/hello") |
        | javascript | await fetch('http://api.test:{web}/redirect?to=http://other.test:{web}/hello')                                  |

    @slow @needs-clients
    Scenario Outline: A program that a tool starts: <code>
      Given an executor with { interpreters: { python: /usr/bin/python3 } }
      And a context that allows ["localhost:{web}"]
      When I run the bash tool `<code>`
      Then the call fails with "<error>"

      Examples:
        | error  | code |
        | denied | curl -sf https://other.test |
        | denied | curl -fsS http://other.test |
        | denied | trap 'curl -s localhost:{web}/hello' EXIT; curl -sS https://other.test |
        | denied | git ls-remote https://other.test/a.git |
        | denied | python3 -m pip download --retries 0 --index-url https://other.test absent |
        | denied | npm view --fetch-retries 0 --registry https://other.test absent |
        | denied | python3 -c 'import httpx; httpx.get("https://other.test")' |
        | denied | python3 -c 'import requests; requests.get("https://other.test")' |
        | denied | node -e 'require("https").get("https://other.test")' |
        | denied | node -e 'Promise.all([fetch("https://other.test"), fetch("http://localhost:{web}/hello")])' |
        | exit   | curl -fsS https://other.test; cat missing.txt |
        | exit   | curl -fsS https://other.test; python3 -c 1/0 |

    Scenario Outline: A tool that gets over a refusal keeps its own outcome, with a notice
      Given a context that allows [down.test]
      And lookups give [[]]
      And a python tool:
        """
        import urllib.request
        try: urllib.request.urlopen("https://other.test")
        except OSError: pass
        <then>
        """
      When I execute the inline tool
      Then the result has { <outcome>, notices: ['Network access to other.test:443 denied: … would need "other.test".'] }

      Examples:
        | then                 | outcome                    |
        | return 1             | value: 1                   |
        | {}["other.test"[:1]] | error: { code: exception } |
        | urllib.request.urlopen("https://down.test") | error: { code: exception } |

    Scenario: Each spelling is judged as the name or the address that it is
      Given a context that is granted { network: { allow: ["API.test.:{web}", "*.wild.test:{web}", "127.0.0.1:{web}", plain.test], deny: [no.wild.test] } }
      And the call has { input: { "{web}": [api.test, API.TEST, api.test., a.wild.test, 127.0.0.1, 0x7f.1, "2130706433", "[::ffff:127.0.0.1]", wild.test, awild.test, no.wild.test, NO.wild.test., api.test.evil.test, plain.test, localhost, "api.test\0.evil.test", api.test@evil.test, api.test.., api%2etest], "{secure}": [api.test, 127.0.0.1, 0x7f.1, "2130706433", "[::ffff:7f00:1]", "0"] } }
      And a python tool:
        """
        import base64, os, socket, urllib.parse
        proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
        login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
        def ask(host, port):
            with socket.create_connection((proxy.hostname, proxy.port)) as line:
                line.sendall(f"CONNECT {host}:{port} HTTP/1.1\r\nProxy-Authorization: Basic {login}\r\n\r\n".encode())
                return line.recv(99).split()[1].decode()
        return [" ".join(ask(host, port) for host in input_data[port]) for port in ("{web}", "{secure}")]
        """
      When I execute the inline tool
      Then the call returns [200 200 200 200 200 200 200 200 403 403 403 403 403 403 403 400 400 400 400, 403 403 403 403 403 403]

    Scenario: A listed name that leads to a private address, at once or at a later lookup
      Given a context that allows ["api.test:{web}", "api.test:{secure}", "127.0.0.1:{web}"]
      And lookups give [[127.0.0.1], [127.0.0.1], [127.0.0.2]]
      When I run the python tool `import urllib.request; urllib.request.urlopen("https://api.test:{secure}/hello")`
      Then the call fails with "denied" and says "it leads to 127.0.0.1, which is not a public address"
      When I run the python tool `import urllib.request as u; u.urlopen("http://api.test:{web}/hello"); u.urlopen("http://api.test:{web}/hello")`
      Then the call fails with "denied" and says "it leads to 127.0.0.2"
      And the servers got 1 request

    Scenario: Which addresses are public
      Then none of these addresses is public:
        """
        0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.1 169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.1
        192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1
        2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1
        """
      And each of these addresses is public:
        """
        1.1.1.1 100.128.0.1 172.32.0.1 ::ffff:1.1.1.1 64:ff9b::101:101 2606:4700::1111
        """

    Scenario: A tunnel to one name carries no handshake for another, and a request keeps to its host
      Given a context that allows ["api.test:{secure}", "api.test:{web}", "localhost:{secure}", "localhost:{web}"]
      And a javascript tool:
        """
        const ask = (servername) => new Promise((give) => require('https')
          .get('https://api.test:{secure}/hello', { servername }, (got) => give(got.resume().statusCode)).on('error', () => give(null)));
        return [await ask('api.test'), await ask('other.test')];
        """
      When I execute the inline tool
      Then the call returns [200, null]
      And the result's notices contains "its TLS handshake named "other.test""
      When I run the python tool `import urllib.request as u; u.urlopen(u.Request("http://api.test:{web}/hello", headers={"Host": "other.test"}))`
      Then the servers' last request has { headers: { host: "api.test:{web}", proxy-authorization: <absent> } }

    Scenario Outline: A malformed list
      When I try to open a context that is granted { network: <network> }
      Then it throws "invalid-option" and says "<words>"

      Examples:
        | network                              | words                                             |
        | { allow: ["https://api.test"] }      | options.network.allow[0]: "https://api.test" is no host: write |
        | { allow: [a.test, "*"] }             | allow[1]: "*" is no host                          |
        | { allow: ["a.*.test"] }              | is no host                                        |
        | { allow: ["a.test:70000"] }          | is no host                                        |
        | { allow: ["me@a.test"] }             | is no host                                        |
        | { allow: ["10.0.0.0/8"] }            | is no host                                        |
        | { allow: [], deny: [""] }            | options.network.deny[0]                           |
        | { deny: [a.test] }                   | options.network.allow                             |
        | yes                                  | expected a boolean, or { allow                    |

  Rule: The proxy is the only way out

    @every-backend @guard @old-kernel
    Scenario: A raw socket, UDP, and a program that drops the variables get nothing, even at a listed port
      Given the host listens on TCP, UDP and Unix sockets
      And a context that allows ["127.0.0.1:{tcp}", "127.0.0.1:{udp}", "127.0.0.1:{web}"]
      And a python tool:
        """
        import socket, urllib.request
        def reach(kind, port):
            try:
                line = socket.socket(type=kind)
                line.settimeout(20)
                line.connect(("127.0.0.1", port))
                line.send(b"?")
                return line.recv(1) == b"!"
            except OSError:
                return False
        print(urllib.request.urlopen("http://127.0.0.1:{web}/hello").read().decode(), end="")
        return [reach(socket.SOCK_STREAM, {tcp}), reach(socket.SOCK_DGRAM, {udp})]
        """
      When I execute the inline tool
      Then the result has { value: [false, false], stdout: hello }
      And the host was reached 0 times
      Given a context that is granted { network: true }
      When I execute the inline tool
      Then the call returns [true, true]

    Scenario: A tool that dies of going round it is told of it
      Given a context that allows ["127.0.0.1:{web}"]
      When I run the python tool `import urllib.request as u; u.build_opener(u.ProxyHandler({})).open("http://127.0.0.1:{web}/hello")`
      Then the call fails with "denied" and says "the only way out is the proxy"
      And the servers got 0 requests

    @needs-landlock
    Scenario: Where loopback is the host's, no other program can use a tool's grant
      Given an executor with { isolation: landlock }
      And a context that allows ["localhost:{web}"]
      And host.intrude(port) asks that port of its own loopback for "http://localhost:{web}/hello"
      When I run the python tool `import os; return host.intrude(int(os.environ["HTTP_PROXY"].rpartition(":")[2]))`
      Then the call returns 407
      And the servers got 0 requests

    @every-backend
    Scenario: A spare serves the next call's list, and a tool that gives the network up has no proxy
      Given a context that is granted { network: { allow: ["localhost:{web}"] }, env: {} }
      And the executor is warmed
      And a context that is granted { network: { allow: [] }, env: {} }
      When I run the python tool `import urllib.request; urllib.request.urlopen("http://localhost:{web}/hello")`
      Then the result has { error: { code: denied }, sandbox: { warm: true } }
      Given a context that allows ["localhost:{web}"]
      And the tool has { capabilities: { network: false } }
      When I execute the inline tool
      Then the call fails with "denied" and says "capabilities.network: false"
      And the servers got 0 requests

    @every-backend
    Scenario: A tool holds no channel to the host but its own two
      Given a context that allows []
      When I run the bash tool `for fd in 5 6 7 8 9; do [ ! -S /dev/fd/$fd ] || echo $fd; done; echo "${NODE_CHANNEL_FD-none}"`
      Then the call prints "none"

    Scenario: A backend that cannot hold a tool to a list runs nothing
      Given an executor with { isolation: none }
      And a context that allows [api.test]
      When I run the python tool `print("ran")`
      Then the call fails with "unavailable" and says "none cannot hold a tool to one"
      And the result has { stdout: "", connections: [] }

    @slow @needs-landlock
    Scenario: Nor does Landlock where another program has the seccomp listener
      Given an executor with { isolation: landlock }
      And the host's machine has a seccomp listener
      And a context that allows [api.test]
      And a python tool `print("ran")`
      When a host that trusts the servers executes the inline tool
      Then the call fails with "unavailable" and says "needs the one seccomp listener"

    @slow @needs-bwrap
    Scenario Outline: A list holds on a machine that <lacks>
      Given an executor with { isolation: <backend> }
      And the host's machine <lacks>
      And a context that allows ["localhost:{web}"]
      And a javascript tool `return (await fetch('http://localhost:{web}/hello')).text()`
      When a host that trusts the servers executes the inline tool
      Then the call returns hello

      Examples:
        | backend    | lacks                        |
        | bubblewrap | has no python3               |
        | landlock   | has Docker's default profile |
        | namespaces | has a seccomp listener       |

    @slow
    Scenario: The host may be a worker of a cluster
      When a host runs:
        """
        import cluster from 'node:cluster';
        if (cluster.isPrimary) cluster.fork();
        else {
          const executor = new InlineToolExecutor({ isolation });
          const context = await SkillContext.open({ sandboxDir, network: { allow: ['localhost:{web}'] } });
          const code = 'import urllib.request; return urllib.request.urlopen("http://localhost:{web}/hello").read().decode()';
          console.log((await executor.execute({ code }, context)).value);
          await executor.close();
          process.disconnect();
        }
        """
      Then the host prints "hello"

  Rule: Connections are capped, and end with the cell

    @every-backend
    Scenario: A call's end with it, and a session's last until it closes
      Given a context that allows ["localhost:{web}"]
      And a python tool `import urllib.request; held = urllib.request.urlopen("http://localhost:{web}/hold"); return held.readline().decode()`
      When I execute the inline tool
      Then the call returns "held\n"
      And the servers have 0 open connections
      Given a session
      When I execute the inline tool
      And I run the python tool `urllib.request.urlopen("https://other.test")`
      Then the result has { error: { code: denied }, state: kept, connections: [{ host: other.test }] }
      And the servers have 1 open connection
      When I close the session
      Then the servers have 0 open connections

    Scenario: A session's later call lists a connection that it uses again
      Given a context that allows ["api.test:{web}", "localhost:{web}"]
      And a session
      And a javascript tool `return (await fetch('http://api.test:{web}/hello')).text()`
      When I execute the inline tool
      And I execute the inline tool
      Then the result has { value: hello, connections: [{ host: api.test }] }
      When I run the javascript tool `return 1`
      Then the result's connections is []

    Scenario: Connections that a tool has left do not count
      Given a server at the port {silent} that never speaks or closes
      And a context that allows ["localhost:{web}", "localhost:{silent}"]
      And a python tool:
        """
        import base64, os, socket, urllib.parse, urllib.request
        proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
        login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
        for start, count in [("CONNECT localhost:{silent}", 1)] * 150 + [("GET http://localhost:{web}/hold", 5)] * 40:
            with socket.create_connection((proxy.hostname, proxy.port)) as line:
                line.sendall(f"{start} HTTP/1.1\r\nProxy-Authorization: Basic {login}\r\n\r\n".encode() * count)
                assert b" 200 " in line.recv(999)
        return urllib.request.urlopen("http://localhost:{web}/hello").status
        """
      When I execute the inline tool
      Then the result has { value: 200, notices: [] }

    Scenario: One connection too many
      Given a context that allows ["localhost:{web}"]
      And a python tool:
        """
        import urllib.request
        opener, held = urllib.request.build_opener(), []
        try:
            for _ in range(200): held.append(opener.open("http://localhost:{web}/hold"))
        except OSError:
            return len(held)
        """
      When I execute the inline tool
      Then the result has { value: 128, notices: ["A tool may have 128 connections open at once. More were refused."] }

  Rule: The host's own proxy is honoured

    Scenario: For tunnels and for plain requests, but not for what no_proxy names or the list refuses
      Given the host has a proxy of its own, with a password
      And a context that allows ["*.test:{web}", "api.test:{secure}", "localhost:{web}", "localhost:{secure}"]
      And a python tool:
        """
        from urllib.request import urlopen
        for url in ["https://api.test:{secure}/hello", "http://api.test:{web}/hello", "http://near.test:{web}/hello", "https://other.test"]:
            print(urlopen(url).read().decode())
        """
      When I execute the inline tool
      Then the result has { stdout: "hello\nfrom the proxy\nhello\n", error: { code: denied } }
      And the host's proxy was asked for ["CONNECT api.test:{secure} me:p@ss", "GET http://api.test:{web}/hello me:p@ss"]

  Rule: The manual's examples run

    @slow
    Scenario: The page on the network
      Then every example in "docs/network.md" runs
