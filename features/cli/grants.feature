Feature: Hosts, keys and packages on the command line
  A published skill runs from its unchanged folder, once its packages, its hosts and its key are granted by options.

  @needs-pip
  Rule: --install and --with

    @slow
    Scenario: A skill's packages, with progress on stderr
      Given the index has the wheel "greeter-1.0"
      And the file "{skill}/SKILL.md":
        """
        ---
        name: greet
        description: Greets.
        ---
        Run scripts/greet.py.
        """
      And the file "{skill}/requirements.txt" with "greeter"
      And the file "{skill}/scripts/greet.py":
        """
        import greeter
        print(greeter.version)
        """
      When the shell runs `inline-tool run {skill} --install other`
      Then the shell's status is 1
      And the shell's stderr holds `hint: Its packages were not granted. Do without them, or add --install.`
      When the shell runs `PIP_INDEX_URL={index} inline-tool run {skill} --install`
      Then the shell's stdout is `1.0\n`
      And the shell's stderr holds `Installing the Python package greeter…\nInstalled in `
      When the shell runs `inline-tool run {skill} --install greeter,other`
      Then the shell's output is `1.0\n`

    @slow
    Scenario: A package that nothing declares is of the tool's own kind
      Given the registry has "greeter@2.0.0"
      And the file "{skill}/a.js" with "console.log(require('greeter').version)"
      When the shell runs `inline-tool run {skill}/a.js`
      Then the shell's stderr holds `add --with NAME`
      When the shell runs `npm_config_registry={registry} inline-tool run {skill}/a.js --with greeter`
      Then the shell's stdout is `2.0.0\n`

    @slow
    Scenario: For a project's tests, and for a suite
      Given the index has the wheel "greeter-1.0"
      And the registry has "greeter@2.0.0"
      And the file "test_a.py":
        """
        import greeter, unittest
        class A(unittest.TestCase):
          def test_a(self): self.assertEqual(greeter.version, '1.0')
        """
      And the file "a.test.js" with "require('node:test')('a', () => require('assert').equal(require('greeter').version, '2.0.0'))"
      And the file "{skill}/tools.yaml" with "inline_tools: [{ name: greet, code: 'import greeter', dependencies: [greeter] }]"
      And the file "{outside}/a.suite.yaml":
        """
        { name: a, skill: {skill}/tools.yaml, cases: [{ id: a, tool: greet, expect: [{ type: exit_code, equals: 0 }] }] }
        """
      When the shell runs `PIP_INDEX_URL={index} npm_config_registry={registry} inline-tool test . --with greeter --with node:greeter`
      Then the shell's status is 0
      When the shell runs `inline-tool suite {outside}/a.suite.yaml --repeats 1 --install`
      Then the shell's status is 0

  Rule: --allow-host and --secret

    @slow
    Scenario: The value comes from the variable, and reaches only the server
      Given web servers on loopback
      And the file "{skill}/a.py":
        """
        import os, urllib.request as u; print(u.urlopen('https://localhost:{secure}/echo?' + os.environ['KEY']).read())
        """
      When the shell runs `inline-tool run {skill}/a.py --allow-host a.test,b.test`
      Then the shell's stderr holds `KeyError`
      When the shell runs `KEY=the-value inline-tool run {skill}/a.py --allow-host a.test --secret KEY=a.test`
      Then the shell's stderr holds `add --allow-host localhost:{secure}.`
      When the shell runs `KEY=the-value NODE_EXTRA_CA_CERTS={ca} inline-tool run {skill}/a.py --allow-host localhost:{secure} --secret KEY=localhost:{secure}`
      Then the shell's stdout holds `/echo?stand-in-`
      And the servers' last request has { url: /echo?the-value }

    @slow
    Scenario Outline: A wrong call: <options>
      Given the file "a.py" with "pass"
      When the shell runs `KEY=v inline-tool run a.py <options>`
      Then the shell's status is 2
      And the shell's stderr holds `<words>`

      Examples:
        | options                                    | words                                 |
        | --secret UNSET=a.test --allow-host a.test  | the variable UNSET, which is not set  |
        | --secret KEY=a.test                        | add --allow-host a.test               |
        | --secret KEY=v                             | --secret takes hosts                  |
        | --network --allow-host a.test              | cannot be used with                   |
        | --install ./skill                          | Put a bare --install after the path   |
        | --with ./folder                            | a URL, a path or an option is refused |
        | --with rich,tabulate                       | Give each package a --with of its own |
