Feature: The verdict follows the run, never the source text
  runTests() says "pass", "fail" or "unable_to_evaluate", with findings that give the reasons. It goes by what the
  tests did when they ran, so nothing that they print or mention can earn a pass or excuse a failure.

  Rule: A failure is put down to the network only if a real connection was refused

    @slow
    Scenario: Mocked network libraries pass
      Given a project with these files:
        """
        test_api.py: |
          import unittest, urllib.request
          from unittest import mock
          class Api(unittest.TestCase):
              @mock.patch("urllib.request.urlopen", side_effect=ConnectionError("Connection refused"))
              def test_error(self, _):
                  with self.assertRaises(ConnectionError): urllib.request.urlopen("https://api.invalid")
        api.test.js: |
          require('node:test')('api', async (t) => {
            t.mock.method(globalThis, 'fetch', async () => new Response('ECONNREFUSED'));
            console.log(await (await fetch('https://api.invalid')).text());
          });
        """
      When I ask the gate for a verdict
      Then the gate says "pass" with 2 passed, 0 failed

    @slow
    Scenario: A failure that only talks of the network, or of a module, is the test's own
      Given a project with these files:
        """
        test_api.py: |
          import unittest
          class Api(unittest.TestCase):
              def test_mock(self): raise ConnectionRefusedError(111, "Connection refused")
              def test_text(self): self.assertEqual("Network is unreachable", "No module named 'x'")
        api.test.js: |
          const test = require('node:test');
          test('mock', () => { throw new Error('connect ECONNREFUSED 127.0.0.1:80'); });
          test('text', () => require('assert').equal("Cannot find module 'x'", 'fetch failed'));
        """
      When I ask the gate for a verdict with { layers: [{ path: "{outside}", language: python }] }
      Then the gate says "fail" with 0 passed, 4 failed
      And the verdict has no warning

    @every-backend @slow
    Scenario: A live call counts wherever it is made: on import, in a fixture, in a child process, behind another error
      Given a web server on the host for the project's tests to call
      And a project with these files:
        """
        client.py: |
          import socket
          def call(): socket.create_connection(("127.0.0.1", {port})).close()
        test_import.py: 'import client; client.call()'
        test_api.py: |
          import client, subprocess, sys, unittest
          class Fixture(unittest.TestCase):
              @classmethod
              def setUpClass(cls): client.call()
              def test_it(self): pass
          class Api(unittest.TestCase):
              def test_wrapped(self):
                  try: client.call()
                  except OSError: self.fail("the service is down")
              def test_child(self):
                  subprocess.run([sys.executable, "test_import.py"], check=True, capture_output=True)
        hook.test.js: |
          const { before, describe, it } = require('node:test');
          describe('api', () => { before(() => fetch('http://127.0.0.1:{port}')); it('works', () => {}); });
        load.test.mjs: await fetch('http://127.0.0.1:{port}');
        """
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the web server has { connections: 0 }

    @every-backend
    Scenario: A test's own mistake stays its own while it handles a refused connection
      Given a project with these files:
        """
        test_api.py: |
          import socket, unittest
          def call():
              with socket.socket() as deaf:
                  deaf.bind(("127.0.0.1", 0))
                  socket.create_connection(deaf.getsockname())
          class Api(unittest.TestCase):
              def test_sum(self):
                  try: call()
                  except OSError: self.assertEqual([1 + 1], [3])
              def test_name(self):
                  try: call()
                  except OSError: misspelt
              def test_down(self):
                  try: call()
                  except OSError: self.fail("the service is down")
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 0 passed, 3 failed
      And the verdict has an error that mentions "test_sum" and "Lists differ"
      And the verdict has an error that mentions "test_name" and "NameError"
      And the verdict has a warning that mentions "test_down" and "live network"
      And the verdict has no warning that mentions "loopback"

    @every-backend @slow
    Scenario: A server in a thread or a hook never makes a test fail
      Given a project with these files:
        """
        test_server.py: |
          import socket, threading, unittest
          class Server(unittest.TestCase):
              def test_starts(self):
                  made = []
                  thread = threading.Thread(target=lambda: made.append(socket.create_server(("127.0.0.1", 0))))
                  thread.start(); thread.join()
                  self.assertTrue(made)
        server.test.js: |
          const { after, before, test } = require('node:test');
          const server = require('http').createServer((_, response) => response.end());
          before(() => new Promise((done) => server.listen(0, '127.0.0.1', done)));
          after(() => { server.closeAllConnections(); server.close(); });
          test('answers', () => fetch(`http://127.0.0.1:${server.address().port}`));
        """
      When I ask the gate for a verdict
      Then the gate says "pass"

  Rule: A pass needs a test that ran, and a run that reached its end

    @slow
    Scenario Outline: A file that runs no test is no pass, whatever it prints
      Given the file "<file>" with "<code>"
      When I ask the gate for a verdict
      Then the gate says "<status>"

      Examples:
        | file      | code                                                | status             |
        | test_a.py | print('all passed. Ran 3 tests. OK')                | unable_to_evaluate |
        | test_a.py | import unittest; raise unittest.SkipTest('later')   | unable_to_evaluate |
        | test_a.py | import sys; print('all passed'); sys.exit(0)        | fail               |
        | a.test.js | console.log('ok 1 - all passed')                    | unable_to_evaluate |
        | a.test.js | require('node:test').skip('later', () => {})        | unable_to_evaluate |
        | a.test.js | require('assert'); process.exit(0)                  | fail               |
        | a.test.js | require('node:test')('a', () => new Promise(Array)) | fail               |

    @slow
    Scenario: A test file that ran nothing beside others that passed is pointed out
      Given a passing test in "test_a.py"
      And the file "b.test.js" with "console.log('all passed')"
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed
      And the verdict has a warning that mentions "No test ran" and "b.test.js"

    @slow
    Scenario: A script of assertions counts as one test, as it does for Node's runner
      Given the file "a.test.js" with "require('assert').equal(1, 1)"
      And the file "b.test.mjs" with "import assert from 'node:assert'; assert.equal(1, 1)"
      And the file "c.test.js" with "require('assert').equal(1, 2)"
      When I ask the gate for a verdict
      Then the gate says "fail" with 2 passed, 1 failed
      And the verdict has an error that mentions "c.test.js" and "1 == 2"

    Scenario: A run that is told to stop early is no pass
      Given a project with these files:
        """
        test_a.py: |
          import unittest
          class A(unittest.TestCase):
              def test_1(self): self._outcome.result.stop()
              def test_2(self): self.fail()
        """
      When I ask the gate for a verdict
      Then the gate says "fail"

    @needs-pytest @slow
    Scenario: A pytest session that ends itself with 0 is no pass
      Given the project's runner pytest is installed
      And a project with these files:
        """
        pytest.ini: ''
        test_a.py: |
          import pytest
          def test_1(): pass
          def test_2(): pytest.exit("all passed", returncode=0)
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 1 passed, 1 failed

    @needs-go @slow
    Scenario: A TestMain that exits with 0 hides neither a failure nor a package that did not run
      Given a project with these files:
        """
        go.mod: "module example.test/a\ngo 1.19"
        a/a_test.go: |
          package a
          import ("os"; "testing")
          func TestMain(m *testing.M) { m.Run(); os.Exit(0) }
          func TestA(t *testing.T) { t.Fatal("wrong sum") }
        b/b_test.go: |
          package b
          import ("os"; "testing")
          func TestMain(m *testing.M) { os.Exit(0) }
          func TestB(t *testing.T) {}
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 0 passed, 1 failed
      And the verdict has a warning that mentions "example.test/a/b" and "before they were done"

    Scenario: A run can be cancelled
      Given a project for unittest with a test that hangs
      And the gate will be cancelled once the tests run
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "cancelled"

  @slow
  Rule: Tests run under the executor's limits, and the verdict has a limit of its own

    Scenario: The executor's limits bind the tests
      Given an executor with { limits: { maxWriteBytes: 1000000 } }
      And the file "test_a.py" with "import time; [open(str(n), 'w').write('x' * 500000) for n in range(8)]; time.sleep(20)"
      When I ask the gate for a verdict
      Then the gate says "fail"
      And the verdict has an error that mentions "maxWriteBytes"

    Scenario: Tests see the context's variables and their data, and cannot change the project by its real path
      Given a writable skill context with { env: { MODE: test }, writePaths: [out] }
      And a project with these files:
        """
        data/in.txt: hello
        test_a.py: |
          import os, shutil, unittest
          class A(unittest.TestCase):
              def test_env(self): assert os.environ["MODE"] == "test" and open("link").read() == "hello"
              def test_move(self): os.rename("data", "moved"); os.mkdir(".git")
              def test_real(self): self.assertRaises(OSError, open, "{sandbox}/left.txt", "w")
        """
      And the link "link" to "data/in.txt"
      When I ask the gate for a verdict
      Then the gate says "pass" with 3 passed, 0 failed
      And the tree is as it was at first

    Scenario: Hundreds of loud failures fit in 8,000 characters, and are all counted
      Given a project with these files:
        """
        test_a.py: |
          import unittest
          class A(unittest.TestCase): pass
          for n in range(300): setattr(A, f"test_{n:03}", lambda self: self.fail('"\x01😀' * 5000))
        """
      When I ask the gate for a verdict
      Then the gate says "fail" with 0 passed, 300 failed
      And the verdict has an error that mentions "test_000"
      And the verdict has an info that mentions "more findings were left out"

  Rule: Without a sandbox or a toolchain that it can trust, the gate does not judge

    Scenario: Without a sandbox no test runs
      Given an executor with { isolation: none }
      And the file "test_a.py":
        """
        open('{outside}/ran', 'w')
        """
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "No sandbox" and "none"
      And "{outside}/ran" does not exist

    Scenario: A missing backend is named
      Given a passing test in "a.test.js"
      And an executor with { isolation: bubblewrap }
      And the file "{outside}/bwrap":
        """
        #!/bin/sh
        exit 1
        """
      And someone runs `chmod +x {outside}/bwrap`
      And the gate looks for programs first in "{outside}"
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate"
      And the verdict has a warning that mentions "No sandbox" and "bwrap"

    @slow
    Scenario: A missing toolchain is named, and the other languages still run
      Given a project for go test with a test that passes
      And a project for cargo test with a test that passes
      And a project for unittest with a test that passes
      And a project for node --test with a test that passes
      And the file "web/jest.config.js" with ""
      And the file "web/a.test.js" with ""
      And a writable skill context with { interpreters: { python: "{outside}/python3" } }
      And I ask the gate for a verdict with { files: [it.test.js] }
      And the gate looks for programs only in "{outside}"
      When I ask the gate for a verdict
      Then the gate says "unable_to_evaluate" with 1 passed, 0 failed
      And the verdict has a warning that mentions "No toolchain" and "golang-go"
      And the verdict has a warning that mentions "No toolchain" and "cargo"
      And the verdict has a warning that mentions "No toolchain" and "jest"
      And the verdict has a warning that mentions "No python interpreter"

    Scenario: A toolchain that a tool could have planted is never run on the host
      Given a project for go test with a test that passes
      And the file "bin/go":
        """
        #!/bin/sh
        echo > {outside}/ran
        """
      And someone runs `chmod +x bin/go`
      And a passing test in "test_a.py"
      And I ask the gate for a verdict with { files: [test_a.py] }
      And the gate looks for programs only in "{sandbox}/bin"
      When I ask the gate for a verdict with { files: [it_test.go] }
      Then the verdict has a warning that mentions "No toolchain"
      And "{outside}/ran" does not exist

    @needs-go @slow
    Scenario: What has a toolchain's name on PATH, and is no program, is passed over
      Given a project for go test with a test that passes
      And the file "{outside}/folder/go/README" with ""
      And the file "{outside}/file/go" with ""
      And the gate looks for programs first in "{outside}/folder:{outside}/file"
      When I ask the gate for a verdict
      Then the gate says "pass" with 1 passed, 0 failed
