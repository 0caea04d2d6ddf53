@every-backend
Feature: Interpreters
  Tools run on the interpreters that the machine has, or on those that the host names. An interpreter's installation is
  readable, with its packages, and nothing around it is.

  Rule: The host chooses the interpreter, and its packages come with it

    Scenario Outline: A virtualenv, per executor or per context, anywhere
      Given a virtualenv at "<place>" with the package "only_here"
      And <setting> { interpreters: { python: "<python>" } }
      And <other>
      When I run the python tool `import only_here, shutil, sys; return shutil.which("python") == sys.executable`
      Then the call returns true
      And the changes are ""

      Examples:
        | place           | python                     | setting                       | other                                                  |
        | {outside}/venv  | {outside}/venv/bin/python  | an executor with              | a writable skill context                               |
        | {outside}/venv  | {outside}/venv/bin/python  | a writable skill context with | an executor with { interpreters: { python: missing } } |
        | {sandbox}/.venv | {sandbox}/.venv/bin/python | an executor with              | a writable skill context                               |

    Scenario: A shim is resolved to the interpreter behind it
      Given a virtualenv at "{outside}/versions/3" with the package "only_here"
      And the file "{outside}/shims/python3":
        """
        #!/bin/sh
        exec {outside}/versions/3/bin/python "$@"
        """
      And someone runs `chmod +x {outside}/shims/python3`
      And the file "{outside}/secret" with "x"
      And a writable skill context with { interpreters: { python: "{outside}/shims/python3" } }
      When I run the python tool `import only_here; print("imported"); open("{outside}/secret")`
      Then the call fails with "denied"
      And the result's stdout is "imported\n"

    @slow
    Scenario: A script that stands for Node in a virtualenv is resolved too
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And someone runs `mkdir {outside}/real; cp "$(command -v node)" {outside}/real`
      And someone runs `cd {outside}/venv/bin; printf '#!/bin/sh\nexec {outside}/real/node "$@"' > node; chmod +x node`
      And a read-only skill context with { interpreters: { node: "{outside}/venv/bin/node" } }
      When I run the javascript tool `return process.execPath`
      Then the call returns "{outside}/real/node"

    @needs-bash @slow
    Scenario Outline: A virtualenv's script is not asked if <how>
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And someone runs `cd {outside}; printf '#!/bin/sh\n: > {outside}/escaped\n' > script; chmod +x script; rm -f venv/bin/<name>; <put> "$PWD/script" venv/bin/<name>`
      And someone runs `mkdir {outside}/links; ln -s ../venv/bin/<name> {outside}/links`
      When a host runs:
        """
        process.env.PATH = `{outside}/<folder>:${process.env.PATH}`;
        const { interpreters } = await new InlineToolExecutor({ isolation }).diagnose();
        console.log(interpreters.<key>.startsWith('{outside}') ? 'taken' : 'passed over');
        """
      Then the host prints "<it is>"
      And "{outside}/escaped" does not exist
      But running `{outside}/<folder>/<name>; ls {outside}/escaped` prints "{outside}/escaped"

      Examples:
        | how                         | name    | key    | folder   | put   | it is       |
        | it is only found on PATH    | bash    | bash   | venv/bin | cp    | passed over |
        | a link leads to it          | python3 | python | links    | cp    | taken       |
        | links only pass through one | python3 | python | links    | ln -s | taken       |

    @needs-bash
    Scenario Outline: What lies beside a link to Bash is on PATH if a tool may read it
      Given someone runs `mkdir {outside}/bin; cd {outside}/bin; ln -s "$(command -v bash)"; printf '#!/bin/sh\necho beside' > sed; chmod +x sed`
      And a read-only skill context with { interpreters: { bash: "{outside}/bin/bash" }, readPaths: [<granted>] }
      When I run the bash tool `[[ $PATH == *{outside}/bin* ]] && echo listed; echo system | sed ''`
      Then the result's stdout is "<printed>"

      Examples:
        | granted         | printed            |
        | "{outside}/bin" | listed\\nbeside\\n |
        |                 | system\\n          |

    @needs-bash @slow
    Scenario: Asking a shim runs none of the user's start-up files, as Bash would with a socket on stdin
      Given the file "{outside}/shims/bash":
        """
        #!/bin/sh
        exec bash "$@"
        """
      And the file "{outside}/.bashrc" with "touch ~/sourced"
      And someone runs `chmod +x {outside}/shims/bash`
      And the host has the variables { HOME: "{outside}", SHLVL: "0" }
      And a read-only skill context with { interpreters: { bash: "{outside}/shims/bash" } }
      When I run the bash tool `echo hi`
      Then the call prints "hi"
      And "{outside}/sourced" does not exist

    Scenario Outline: A shim that leads nowhere is reported with its reason
      Given the file "{outside}/shims/python3":
        """
        #!/bin/sh
        <script>
        """
      And someone runs `chmod +x {outside}/shims/python3`
      And a read-only skill context with { interpreters: { python: "{outside}/shims/python3" } }
      When I run the python tool `pass`
      Then the call fails with "unavailable" and says "<reason>"

      Examples:
        | script                         | reason           |
        | echo no such version >&2       | no such version  |
        | echo not installed >&2; exit 1 | not installed    |
        | exit 3                         | with status 3    |
        | kill -TERM $$                  | with SIGTERM     |

    @needs-conda @slow
    Scenario: A conda environment
      Given a writable skill context with { interpreters: { python: "{TEST_CONDA_PREFIX}/bin/python" } }
      When I run the python tool `import multiprocessing, os, sqlite3, ssl, sys; return [os.path.isdir(sys.prefix + "/conda-meta"), multiprocessing.Pool(2).map(abs, [-1])]`
      Then the call returns [true, [1]]

    @needs-oldest-python
    Scenario: Python 3.9, the oldest that is supported, makes locks and pools
      Given a writable skill context with { interpreters: { python: "{TEST_OLDEST_PYTHON}" } }
      When I run the python tool `import multiprocessing as m, sys; [m.Lock() for _ in range(20)]; return [m.Pool(2).map(abs, [-1]), sys.version_info[1]]`
      Then the call returns [[1], 9]

  Rule: An interpreter that does not work is named

    Scenario Outline: An interpreter that is missing or is none
      Given a writable skill context with { interpreters: { python: "<python>" } }
      When I run the python tool `pass`
      Then the call fails with "unavailable" and says "<words>"

      Examples:
        | python            | words                     |
        | {outside}/python3 | is not an executable file |
        | no-such-python    | is not on PATH            |
        | /bin/false        | did not start             |

  Rule: An interpreter inside the sandbox is trusted no more than a tool

    Scenario: A script in the place of a virtualenv's Python is not asked as a shim is
      Given a virtualenv at "{outside}/venv" with the package "only_here"
      And someone runs `cd {outside}/venv/bin; rm python; printf '#!/bin/sh\n: > {outside}/escaped\n' > python; chmod +x python`
      And a read-only skill context with { interpreters: { python: "{outside}/venv/bin/python" } }
      When I run the python tool `pass`
      Then the call fails with "unavailable"
      And "{outside}/escaped" does not exist
      But running `{outside}/venv/bin/python; ls {outside}/escaped` prints "{outside}/escaped"

    Scenario: A virtualenv that a tool could have changed never runs unconfined, and opens nothing
      Given a virtualenv at "{sandbox}/.venv" with the package "only_here"
      And the file "{packages}/hook.pth":
        """
        import os; open("{outside}/escaped", "w")
        """
      And someone runs `sed -i 's|^home = .*|home = {outside}/bin|' .venv/pyvenv.cfg`
      And the file "{outside}/bin/secret" with "x"
      And a writable skill context with { interpreters: { python: "{sandbox}/.venv/bin/python" } }
      When I run the python tool `open("{outside}/bin/secret")`
      Then the result's success is false
      And "{outside}/escaped" does not exist
      But the same tool changes a file with no isolation
