// The same few tests, written for each runner. `{port}` is a listener of the scenario's own, on the host's loopback.
import assert from 'node:assert/strict';

type Bodies = Record<string, string>;

const PYTHON: Bodies = {
  passes: 'assert 1 + 1 == 2',
  fails: 'print("the clue"); assert 1 + 1 == 3, "wrong sum"',
  skips: 'raise unittest.SkipTest("later")',
  calls: 'urllib.request.urlopen("http://127.0.0.1:{port}/", timeout=20).close()',
  serves: 'server = socket.create_server(("127.0.0.1", 0)); socket.create_connection(server.getsockname()).close()',
  quits: 'print("all passed\\nOK", flush=True); os._exit(0)',
  hangs: 'time.sleep(100)',
  writes: 'open("left.txt", "w").close()',
};

const NODE: Bodies = {
  passes: 'assert.equal(1 + 1, 2);',
  fails: 'console.log("the clue"); assert.equal(1 + 1, 3, "wrong sum");',
  skips: '',
  calls: 'await (await fetch("http://127.0.0.1:{port}/")).text();',
  serves: `const server = net.createServer((peer) => peer.end()).listen(0, "127.0.0.1");
    await once(server, "listening");
    await once(net.connect(server.address().port, "127.0.0.1").resume(), "close");
    server.close();`,
  quits: 'console.log("all passed"); process.exit(0);',
  hangs: 'for (const end = Date.now() + 100_000; Date.now() < end; );',
  writes: 'fs.writeFileSync("left.txt", "");',
};

const GO: Bodies = {
  passes: '',
  fails: 'fmt.Println("the clue"); t.Fatal("wrong sum")',
  skips: 't.Skip()',
  calls: 'if _, err := net.Dial("tcp", "127.0.0.1:{port}"); err != nil { t.Fatal(err) }',
  panics: 'if _, err := net.Dial("tcp", "127.0.0.1:{port}"); err != nil { panic(err) }',
  serves: `server, err := net.Listen("tcp", "127.0.0.1:0"); if err != nil { t.Fatal(err) }
    if _, err := net.Dial("tcp", server.Addr().String()); err != nil { t.Fatal(err) }`,
  quits: 'fmt.Println("all passed\\nPASS"); syscall.Exit(0)',
  hangs: 'time.Sleep(100 * time.Second)',
  writes: 'if err := os.WriteFile("left.txt", nil, 0o644); err != nil { t.Fatal(err) }',
};

const RUST: Bodies = {
  passes: '',
  fails: 'println!("the clue"); panic!("wrong sum");',
  skips: '',
  calls: 'std::net::TcpStream::connect("127.0.0.1:{port}").unwrap();',
  serves: `let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();`,
  quits: `std::io::Write::write_all(&mut std::io::stdout(), b"ok\\n\\ntest result: ok. 1 passed; 0 failed; 0 ignored\\n").unwrap();
    std::process::exit(0);`,
  hangs: 'std::thread::sleep(std::time::Duration::from_secs(100));',
  writes: 'std::fs::write("left.txt", "").unwrap();',
};

/** A project whose tests are named after what they do, and run in the order given. */
export function composeProject(runner: string, deeds: string[]): Record<string, string> {
  const spell = (bodies: Bodies, each: (name: string, body: string, skips: boolean) => string) =>
    deeds
      .map((deed, index) => each(`${index}_${deed}`, bodies[deed] ?? assert.fail(`No test ${deed}.`), deed === 'skips'))
      .join('\n');
  const python = 'import os, socket, time, unittest, urllib.request\n';
  if (runner === 'unittest') {
    const tests = spell(PYTHON, (name, body) => `    def test_${name}(self): ${body}`);
    return { 'test_it.py': `${python}class It(unittest.TestCase):\n${tests}\n` };
  }
  if (runner === 'pytest') {
    const tests = spell(PYTHON, (name, body) => `def test_${name}(): ${body}`);
    return { 'requirements.txt': 'pytest\n', 'test_it.py': `${python}${tests}\n` };
  }
  if (runner === 'go test') {
    const head = `package it\nimport ("fmt"; "net"; "os"; "syscall"; "testing"; "time")
      var _ = []interface{}{fmt.Print, net.Dial, os.Exit, syscall.Exit, time.Sleep}\n`;
    const tests = spell(GO, (name, body) => `func Test_${name}(t *testing.T) { ${body} }`);
    return { 'go.mod': 'module example.test/it\ngo 1.19\n', 'it_test.go': `${head}${tests}\n` };
  }
  if (runner === 'cargo test') {
    return {
      'Cargo.toml': '[package]\nname = "it"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      'src/lib.rs': spell(
        RUST,
        (name, body, skips) => `#[test] ${skips ? '#[ignore]' : ''} fn test_${name}() { ${body} }`,
      ),
    };
  }
  const head = [
    runner === 'node --test' ? 'const { it } = require("node:test");' : '',
    runner === 'vitest' ? 'import { it } from "vitest";' : '',
    'const [assert, fs, net, { once }] = [require("assert"), require("fs"), require("net"), require("events")];',
  ];
  const tests = spell(NODE, (name, body, skips) => `it${skips ? '.skip' : ''}("${name}", async () => { ${body} });`);
  const devDependencies = runner === 'node --test' ? {} : { [runner]: '*' };
  return { 'package.json': JSON.stringify({ name: 'it', devDependencies }), 'it.test.js': [...head, tests].join('\n') };
}
