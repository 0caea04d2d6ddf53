@needs-pip
Feature: Installing packages
  A tool asks for packages and the context grants them. Each list is installed once, by a confined pip or npm, into a
  cache that tools can only read. These scenarios serve an index and a registry of their own on loopback.

  Rule: A granted list is installed once, and then needs no network

    @every-backend
    Scenario: A PEP 723 block, with a package that needs another
      Given the index has the wheel "greeter-1.0" with { requires: [helper] }
      And the index has the wheel "greeter-2.0"
      And the index has the wheel "helper-3.0" with { files: { helper.pth: "import builtins; builtins.entered = True" } }
      And a context that installs from them, with { install: { allow: [Greet*] }, readPaths: ["{folder}"] }
      And the call has { limits: { timeoutMs: 20000 } }
      And a python tool:
        """
        # /// script
        # dependencies = ["greeter<2"]
        # ///
        import greeter, helper, os, subprocess
        try: open(greeter.__file__, "a")
        except OSError: print("read-only", end=" ")
        print(subprocess.check_output("greeter", text=True), end="")
        return [greeter.version, helper.version, entered, os.path.exists(greeter.__cached__)]
        """
      When I execute the inline tool
      Then the result has { value: ["1.0", "3.0", true, true], stdout: "read-only greeter 1.0\n", notices: [] }
      When the servers go down
      And 1 hosts execute the inline tool at once
      Then the call returns ["1.0", "3.0", true, true]
      When I run the python tool `import greeter`
      Then the call fails with "exception" and says "No module named 'greeter'"

    @slow @every-backend
    Scenario: Node's packages, for a skill's own modules too, come before the sandbox's
      Given the registry has "@us/greeter@1.2.0" with { dependencies: { helper: "1" } }
      And the registry has "@us/greeter@2.0.0"
      And the registry has "helper@1.0.0"
      And the file "node_modules/@us/greeter/index.js" with "exports.version = 'stale'"
      And the file "{skill}/a.mjs" with "export { version } from '@us/greeter'"
      And the file "{skill}/b.cjs" with "module.exports = require('@us/greeter')"
      And the file "{skill}/node_modules/inner/index.mjs" with "export { version } from '@us/greeter'"
      And a context that installs from them, with { install: { allow: ["@us/*"] }, readPaths: ["{skill}"] }
      And a typescript tool `import { version } from '@us/greeter'; return [version, (await import('./a.mjs')).version, require('./b.cjs').version, (await import('inner/index.mjs')).version]`
      And the tool has { root: "{skill}", dependencies: { node: ["@us/greeter@1"] } }
      When I execute the inline tool
      Then the call returns ["1.2.0", "1.2.0", "1.2.0", "1.2.0"]
      And the servers were asked for "/hello" 0 times
      When the servers go down
      And the tool has { language: bash, code: 'npx greeter; node --input-type=module -e "import g from \"@us/greeter\"; console.log(g.version)"' }
      And I execute the inline tool
      Then the result has { stdout: "@us/greeter 1.2.0\n1.2.0\n", stderr: "" }

    @slow @every-backend @needs-sessions
    Scenario: The context's own packages need no grant, in a draft and in a session
      Given the index has the wheel "greeter-1.0"
      And the registry has "greeter@2.0.0"
      And a context that installs from them, with { writable: true, dependencies: { python: [greeter], node: [greeter] } }
      And a draft
      When I run the bash tool `python3 -c 'import greeter; print(greeter.version)'; node -p 'require("greeter").version'`
      Then the result's stdout is "1.0\n2.0.0\n"
      Given a session
      When I execute the inline tool
      Then the result's stdout is "1.0\n2.0.0\n"
      When I run the javascript tool `return (await import('greeter')).version`
      Then the call returns "2.0.0"
      When I run the python tool `import greeter`
      And the tool has { code: return greeter.version, dependencies: { python: [greeter] } }
      And I execute the inline tool
      Then the result has { value: "1.0", notices: [] }

    @slow @needs-sessions
    Scenario: In a session, a tool with packages of its own runs beside it
      Given the index has the wheel "greeter-1.0"
      And a context that installs from them, with { install: { allow: true } }
      And a session
      And the tool is { code: import greeter; return greeter.version, dependencies: { python: [greeter] } }
      When I execute the inline tool
      Then the result has { value: "1.0", notices: ["This call ran without the session's variables…packages of its own."] }

    @slow @needs-sessions
    Scenario: A session whose packages were installed anew starts again with those
      Given the index has the wheel "greeter-1.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      And a session
      And someone runs `rm -r {state}/packages/*`
      And the executor is warmed
      When I run the python tool `import greeter; return greeter.version`
      Then the result has { value: "1.0", state: lost }

    @slow
    Scenario: Hosts that want one list at once share one install
      Given the index has the wheel "greeter-1.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      And a python tool `import greeter; return greeter.version`
      When 3 hosts execute the inline tool at once
      Then each call returned "1.0"
      And the servers were asked for ".whl" 1 time
      And the cache has 1 complete list

    @slow @needs-forks
    Scenario: The install's time is not the call's, and the cell is a fork like any other
      Given the index has the wheel "argparse-1.0"
      And a context that installs from them, with { dependencies: { python: [argparse] } }
      And the call has { limits: { timeoutMs: 400 } }
      When I run the python tool `import sys; return ["parent/main.py" in open("/proc/self/cmdline").read(), any("/packages/" in each for each in sys.path)]`
      Then the call returns [true, true]
      Given the call has { limits: {} }
      When I run the bash tool `python3 -c 'import argparse; print(hasattr(argparse, "ArgumentParser"))'`
      Then the call prints "True"

    @slow @needs-pandas
    Scenario: The interpreter's own packages stay importable, and meet a requirement
      Given an executor with { interpreters: { python: /usr/bin/python3 }, preload: { python: [six] } }
      And the index has the wheel "greeter-1.0" with { requires: [numpy] }
      And the index has the wheel "greeter-2.0" with { requires: [numpy>=99] }
      And the index has the wheel "numpy-99.0"
      And the index has the wheel "pandas-99.0"
      And the index has the wheel "six-99.0"
      And a context that installs from them, with { dependencies: { python: [greeter, six>=99] } }
      When I run the python tool `import greeter, numpy, six; return [greeter.version, int(numpy.ones(2).sum()), six.version]`
      Then the call returns ["1.0", 2, "99.0"]
      Given a context that installs from them, with { dependencies: { python: [greeter>=2, pandas] } }
      When I run the python tool `import numpy, pandas; return [numpy.version, pandas.version]`
      Then the call returns ["99.0", "99.0"]

    @slow @needs-pandas
    Scenario Outline: With a virtualenv <where>
      Given someone runs `/usr/bin/python3 -m venv --without-pip <folder>; echo 'x = 1' > $(echo <folder>/lib/*/site-packages)/own.py`
      And the index has the wheel "greeter-1.0"
      And the index has the wheel "six-99.0"
      And a context that installs from them, with { interpreters: { python: "<folder>/bin/python" }, dependencies: { python: [greeter, six] } }
      When I run the python tool `import greeter, own, six; return [greeter.version, own.x, six.version]`
      Then the call returns ["1.0", 1, "99.0"]

      Examples:
        | where          | folder          |
        | outside        | {outside}/venv  |
        | in the sandbox | {sandbox}/.venv |

    @slow @needs-bwrap @needs-pandas
    Scenario: A Python with no pip gets one from the index
      Given the index has pip's own wheel
      And the index has the wheel "greeter-1.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      And a python tool `import greeter; return greeter.version`
      And the host's Python has no pip
      When 1 hosts execute the inline tool at once
      Then the call returns "1.0"
      And the servers were asked for "/pip/pip-" 1 time

    @slow
    Scenario: By default they come from where the host's settings say
      Given the index has the wheel "greeter-1.0"
      And the registry has "@us/greeter@2.0.0"
      And the file "{outside}/pip.conf":
        """
        [global]
        # ours
        index_url = {index}
        no-binary = :all:
        extra-index-url =
            {index}
        """
      And the file "{outside}/npmrc":
        """
        @us:registry={registry}
        ignore-scripts=false
        //127.0.0.1:{web}/npm/:_authToken=${TOKEN}
        """
      And the host has the variables { PIP_CONFIG_FILE: "{outside}/pip.conf", npm_config_userconfig: "{outside}/npmrc", TOKEN: t0ken, PIP_INDEX_URL: "", PIP_FIND_LINKS: "" }
      And a read-only skill context with { dependencies: { python: [greeter], node: ["@us/greeter"] } }
      When I run the bash tool `greeter; node -p 'require("@us/greeter").version'`
      Then the result's stdout is "greeter 1.0\n2.0.0\n"
      And the servers were sent the token "t0ken", which is in no file of the cache
      And the servers were asked for "/hello" 0 times

  Rule: A list that is not granted is not installed

    Scenario: The tool runs without it, and a notice names the grant
      Given a context that installs from them, with { install: { allow: [greeter] } }
      And the tool is { code: return 1, dependencies: { python: [greeter, Other_One>=2], node: ["@us/x@1"] } }
      When I execute the inline tool
      Then the result has { value: 1, notices: ['… install.allow does not grant "other-one", "@us/x".'] }
      Given the tool has { code: import greeter }
      When I execute the inline tool
      Then the result's error.hint contains "grant "other-one", "@us/x" with install.allow"
      And the servers got 0 requests

    @slow
    Scenario: A name among the context's own is no grant of its other versions
      Given the index has the wheel "greeter-1.0"
      And the index has the wheel "greeter-2.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      And the tool is { code: import greeter; return greeter.version, dependencies: { python: [greeter<2] } }
      When I execute the inline tool
      Then the call returns "2.0"
      And the cache has 1 complete list

    Scenario: Settings that a tool could have written stop an install
      Given the file ".npmrc" with "registry=http://127.0.0.1:1/"
      And the host has the variables { npm_config_userconfig: "{sandbox}/.npmrc" }
      And a context that installs from them, with { dependencies: { node: [greeter] } }
      When I run the javascript tool `return 1`
      Then the call fails with "unavailable" and says ".npmrc", which lies in the sandbox"

    Scenario Outline: A missing module earns a hint, in <language>
      Given a read-only skill context
      When I run the <language> tool `<code>`
      Then the result has { error: { code: <error>, hint: 'If "absent" comes from a package, declare that package in <place>…install.allow grants it…' } }

      Examples:
        | language   | code                       | error     | place           |
        | python     | import absent              | exception | a PEP 723 block |
        | javascript | import x from 'absent'     | exception | the skill       |
        | bash       | python3 -c 'import absent' | exit      | the skill…requirements.txt |

    Scenario Outline: A requirement that is <what> is refused
      Given a context that installs from them, with { install: { allow: true } }
      And the tool is { code: pass, dependencies: { <kind>: ['<requirement>'] } }
      When I execute the inline tool
      Then the call fails with "invalid-tool" and says "a URL, a path or an option is refused"

      Examples:
        | what      | kind   | requirement              |
        | a URL     | python | a @ http://localhost/a   |
        | a path    | python | ./a                      |
        | a file    | python | a-1-py3-none-any.whl     |
        | an option | python | --no-binary=:all:        |
        | an option | python | a --pre                  |
        | git's     | node   | someone/repository       |
        | an alias  | node   | a@npm:b                  |
        | a folder  | node   | a@..                     |

    Scenario: What ran before packages could be asked for still runs
      Given a read-only skill context
      And the tool is { code: "# /// script\n# dependencies = ['a @ git+https://localhost/a']\n# ///\nreturn 1", dependencies: { python: [./a], system: [ffmpeg] } }
      When I execute the inline tool
      Then the result has { value: 1, notices: ["…were passed over…", "The tool's PEP 723 block cannot be followed…"] }

  Rule: An install that fails says why, runs no package's code, and leaves nothing that looks complete

    @slow
    Scenario Outline: <what>
      Given the index has the wheel "greeter-1.0"
      And the index has only the source of "built", whose build asks the servers
      And the index has the wheel "sly-1.0" with { requires: ["built @ {index}/built/built-1.0.tar.gz"] }
      And the registry has "sly@1.0.0" with { dependencies: { built: "git+http://127.0.0.1:{web}/built.git" } }
      And a context that installs from them, with { install: { allow: true } }
      And the tool is { code: pass, dependencies: <list> }
      When I execute the inline tool
      Then the call fails with "unavailable" and says "<words>"
      And the servers were asked for "/hello" 0 times
      And the cache has 0 complete lists

      Examples:
        | what                       | list                    | words                                          |
        | No wheel                   | { python: [built] }     | "built" has no wheel for this Python           |
        | An unknown name            | { python: [absent] }    | the index has no package named "absent"        |
        | An unknown version         | { python: [greeter>1] } | no wheel matches "greeter>1" (the latest are 1.0) |
        | A wheel that needs a build | { python: [sly] }       | would have to be built                         |
        | An unknown name, for Node  | { node: [absent] }      | the registry has no such package               |
        | A package that needs git   | { node: [sly] }         | would have to be built                         |

    @slow @needs-clients
    Scenario: Run by hand, pip and npm do run the code of those packages
      Given the index has only the source of "built", whose build asks the servers
      And the index has the wheel "sly-1.0" with { requires: ["built @ {index}/built/built-1.0.tar.gz"] }
      And the registry has "greeter@1.0.0"
      When someone runs `! /usr/bin/python3 -m pip download --isolated --no-cache-dir --disable-pip-version-check --only-binary :all: --no-build-isolation --index-url {index} sly`
      Then the servers were asked for "/hello" 1 time
      When someone runs `TMPDIR=$PWD npm install --prefix . --cache cache --no-audit --no-update-notifier --ignore-scripts=false --registry {registry} greeter`
      Then the servers were asked for "/hello" 2 times

    @slow
    Scenario Outline: The <source> is down
      Given web servers on loopback
      And a read-only skill context with { install: { allow: true, <option>: "http://me:passw0rd@127.0.0.1:{web}/passw0rd/" } }
      And the tool is { code: pass, dependencies: { <kind>: [greeter] } }
      When the servers go down
      And I execute the inline tool
      Then the call fails with "unavailable" and says "the <source> could not be reached"
      And the result's error.message lacks "passw0rd"
      And the result's error.hint contains "install.<option>"

      Examples:
        | source   | kind   | option      |
        | index    | python | pythonIndex |
        | registry | node   | npmRegistry |

    @slow
    Scenario Outline: When <mishap> while it installs, the next call installs anew
      Given the index has the wheel "greeter-1.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      And a python tool `import greeter; return greeter.version`
      When <mishap> while it installs
      Then the cache has 0 complete lists
      When I execute the inline tool
      Then the call returns "1.0"

      Examples:
        | mishap                |
        | a host is killed      |
        | the call is cancelled |

    @slow
    Scenario: A list that a cleaner has been at is installed again
      Given the index has the wheel "greeter-1.0"
      And a context that installs from them, with { dependencies: { python: [greeter] } }
      When I run the python tool `import greeter; return greeter.version`
      And someone runs `rm {state}/packages/*/files/lib/*/site-packages/greeter.py`
      And 1 hosts execute the inline tool at once
      Then each call returned "1.0"
      And the servers were asked for ".whl" 2 times

  Rule: The cache is swept by age and by size

    Scenario: What is old goes, and then what was used longest ago, but nothing of the last hour
      Given a cached list named a of 7 GiB, last used 0.01 days ago
      And a cached list named b of 2 GiB, last used 2 days ago
      And a cached list named c of 2 GiB, last used 3 days ago
      And a cached list named d of 0 GiB, last used 29 days ago
      And a cached list named e of 0 GiB, last used 31 days ago
      And a read-only skill context
      Then running `ls {state}/packages | cut -c1 | xargs` prints "a b d"
      Given a cached list named f of 20 GiB, last used 0.02 days ago
      And the context is closed and opened again
      Then running `ls {state}/packages | cut -c1 | xargs` prints "a f"

  Rule: The manual's examples run, with one real package of each kind

    @slow @needs-registries
    Scenario: The page on packages
      Then every example in "docs/packages.md" runs
