@needs-allow-lists
Feature: Secrets
  A skill needs its service's key, and a stranger's code should not have it. The tool gets a stand-in. The proxy puts the
  value in its place on the way to the secret's own hosts, and takes it out of what comes back.

  Background:
    Given web servers on loopback
    And a context that is granted { writable: true, network: { allow: ["*.test:{secure}", "*.test:{web}", "localhost:{secure}", "localhost:{web}"] }, secrets: { KEY: { value: "t0p/Secret+Value", hosts: ["api.test:{secure}", "api.test:{web}"] } } }

  Rule: The value reaches its own hosts, over TLS

    @every-backend
    Scenario: In a header, in the query and in Basic authentication
      Given a python tool:
        """
        import base64, json, os, urllib.request as u
        key = os.environ["KEY"]
        headers = {"X-Key": f"Bearer {key}", "Authorization": "Basic " + base64.b64encode(f"me:{key}".encode()).decode(), "Host": "other.test"}
        seen = json.load(u.urlopen(u.Request(f"https://api.test:{secure}/echo?key={key}", headers=headers)))
        json.dump([seen, dict(os.environ)], open("seen.json", "w"))
        print(seen, os.environ)
        return [seen["url"] == f"/echo?key={key}", *(seen["headers"][name.lower()] == headers[name] for name in ("X-Key", "Authorization"))]
        """
      When a host that trusts the servers executes the inline tool
      Then the call returns [true, true, true]
      And the servers' last request has { url: "/echo?key=t0p%2FSecret%2BValue", headers: { x-key: Bearer t0p/Secret+Value, authorization: Basic bWU6dDBwL1NlY3JldCtWYWx1ZQ==, host: "api.test:{secure}" } }
      And "Secret" is in no result, and in no file of the sandbox or the state folder
      And "PRIVATE KEY" is in no result, and in no file of the sandbox or the state folder

    @slow @every-backend
    Scenario Outline: From Node, <where>
      Given a javascript tool `return (await fetch('https://api.test:{secure}/hello', { headers: { 'x-key': process.env.KEY } })).text()`
      When a host that trusts the servers executes the inline tool <where>
      Then the result has { value: hello, connections: [{ host: api.test, allowed: true }] }
      And the servers' last request has { headers: { x-key: t0p/Secret+Value } }

      Examples:
        | where              |
        | in a draft         |
        | twice in a session |

    @slow @needs-clients
    Scenario: From curl, git, requests and httpx
      Given an executor with { interpreters: { python: /usr/bin/python3 } }
      And a bash tool:
        """
        set -e; site=https://api.test:{secure}
        curl -fsS -u "me:$KEY" $site/hello
        python3 -c "import httpx, requests; [print(each.get('$site/hello').text, end='') for each in (requests, httpx)]"
        git -c "http.extraHeader=X-Key: $KEY" ls-remote $site/none.git 2>&1 | grep -c 'not found'
        """
      When a host that trusts the servers executes the inline tool
      Then the call prints "hellohellohello1"
      And the servers' last request has { headers: { x-key: t0p/Secret+Value } }

    @slow @needs-conda
    Scenario: From a Python that checks certificates strictly
      Given an executor with { interpreters: { python: "{TEST_CONDA_PREFIX}/bin/python3" } }
      And a python tool `import os, urllib.request as u; u.urlopen("https://api.test:{secure}/hello?" + os.environ["KEY"])`
      When a host that trusts the servers executes the inline tool
      Then the servers' last request has { url: "/hello?t0p%2FSecret%2BValue" }

    @slow @every-backend
    Scenario: With an open network too
      Given a context that is granted { network: true, secrets: { KEY: { value: the-value, hosts: ["localhost:{secure}"] } } }
      And a python tool `import os, urllib.request as u; u.urlopen("https://localhost:{secure}/hello?" + os.environ["KEY"])`
      When a host that trusts the servers executes the inline tool
      Then the servers' last request has { url: "/hello?the-value" }
      And the result's connections is null

  Rule: It reaches no other

    Scenario Outline: Sent <how>, the stand-in stays one
      When I run the python tool `import os, urllib.request as u; u.urlopen(u.Request("<site>/hello", headers={"X-Key": os.environ["KEY"]}))`
      Then the call succeeds
      And the servers' last request has { headers: { x-key: stand-in-… } }

      Examples:
        | how                    | site                        |
        | to another listed host | https://other.test:{secure} |
        | without TLS            | http://api.test:{web}       |

    Scenario: Nor does it take the place of a header's name
      Given a javascript tool `return (await (await fetch('https://api.test:{secure}/echo', { headers: { [process.env.KEY]: '1' } })).json()).headers[process.env.KEY]`
      When a host that trusts the servers executes the inline tool
      Then the call returns "1"

    Scenario: A server whose certificate the host does not trust gets nothing, whatever the tool trusts
      When I run the python tool `import os, urllib.request as u; u.urlopen("https://api.test:{secure}/hello?" + os.environ["KEY"])`
      Then the call fails with "exception" and says "the host does not trust its certificate"
      And the servers got 0 requests

  Rule: It never comes back

    Scenario: However a server echoes it
      Given a python tool:
        """
        import base64, os, urllib.request as u
        key = os.environ["KEY"]
        def get(path):
            return u.urlopen(u.Request("https://api.test:{secure}/echo/" + path, headers={"X-Key": key, "Accept-Encoding": "gzip"}))
        texts = [get("header").reason, get("header").headers["x-seen"], *(get(path).read().decode() for path in ("gzip", "slowly", "escaped"))]
        coded = [base64.b64decode(word).decode("latin1") for word in get("base64").read().split()]
        print(coded)
        try: get("unknown")
        except OSError as error: texts.append(str(error))
        return [text.replace(key, "KEY") for text in texts]
        """
      When a host that trusts the servers executes the inline tool
      Then the result has { value: [KEY, KEY, KEY, KEY, KEY KEY KEY, "…502…cannot be searched for secrets"] }
      And "Secret" is in no result, and in no file of the sandbox or the state folder

    Scenario Outline: Written as <echo>
      Then the value "<value>" is hidden in "<echo>"

      Examples:
        | value        | echo                      |
        | pässword-123 | p\u00e4ssword-123         |
        | pässword-123 | p%C3%A4ssword-123         |
        | a&b'cdefg    | a&amp;b&#39;cdefg         |
        | a~~?>~??>~~? | YX5+Pz5+\nPz8+fn4/        |
        | a~~?>~??>~~? | YX5%2BPz5%0A%2BPz8%2Bfn4%2F |
        | a~~?>~??>~~? | YX5-Pz5-Pz8-fn4_          |

    Scenario: Wherever a stream is cut
      Then any value is hidden in any stream, wherever that is cut

    Scenario: A stream's lines are not held back
      Given a python tool `import urllib.request as u; return u.urlopen("https://api.test:{secure}/hold").readline().decode()`
      When a host that trusts the servers executes the inline tool
      Then the call returns "held\n"

  Rule: A secret that could not be kept is refused

    Scenario Outline: <what>
      When I try to open a context that is granted { network: <network>, secrets: { KEY: <secret> }, env: <env> }
      Then it throws "invalid-option" and says "options.secrets.KEY<words>"

      Examples:
        | what                  | network                                  | secret                           | env        | words                                      |
        | No hosts              | true                                     | { value: v }                     | {}         | .hosts: must list the hosts                |
        | An empty list         | true                                     | { value: v, hosts: [] }          | {}         | .hosts: must name a host                   |
        | No network            | false                                    | { value: v, hosts: [a.test] }    | {}         | .hosts[0]: "a.test" is not allowed         |
        | An unlisted host      | { allow: [a.test] }                      | { value: v, hosts: ["*.test"] }  | {}         | .hosts[0]: … add it to network.allow       |
        | A denied host         | { allow: ["*.test"], deny: [a.test] }    | { value: v, hosts: [a.test] }    | {}         | .hosts[0]                                  |
        | An unset variable     | true                                     | { hosts: [a.test] }              | {}         | .value: must be a string; is its variable  |
        | A last line break     | true                                     | { value: "v\\n", hosts: [a.test] } | {}        | .value: … trim it                          |
        | A name that env has   | true                                     | { value: v, hosts: [a.test] }    | { KEY: v } | : is in env too                            |
