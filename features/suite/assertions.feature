Feature: What a case can expect
  A case lists assertions about what an attempt gave back and what it left in its workspace. Each gets a verdict of
  its own: pass, fail with a reason, or unknown where the evidence cannot tell.

  Rule: An assertion can speak of what the tool gave back

    Scenario: The exit code, the value, the output and the calls
      Given a skill to measure whose tool "count" is `print("Done"); return {"words": 2, "list": ["a", None]}`
      Then an attempt at { tool: count } gets these verdicts:
        | assertion                                                              | verdict | reason                        |
        | { type: exit_code, equals: 0 }                                         | pass    |                               |
        | { type: exit_code, equals: 3 }                                         | fail    | It exited with 0              |
        | { type: value, equals: { list: [a, null], words: 2.0 } }               | pass    |                               |
        | { type: value, equals: { list: [a, null], words: '2' } }               | fail    | The value is {"words":2,      |
        | { type: value, equals: null }                                          | fail    | The value is                  |
        | { type: json_schema, schema: { required: [words] } }                   | pass    |                               |
        | { type: json_schema, schema: { properties: { words: { const: 3 } } } } | fail    | $.words must be equal         |
        | { type: stdout, pattern: '^Done$' }                                    | pass    |                               |
        | { type: stdout, pattern: done }                                        | fail    | which holds "Done             |
        | { type: stdout, pattern: done, flags: i }                              | pass    |                               |
        | { type: trace, called: count, not_called: [save] }                     | pass    |                               |
        | { type: trace, called: save }                                          | fail    | "save" was not called…"count" |
        | { type: trace, not_called: count }                                     | fail    | "count" was called            |

    Scenario: A failure can be expected, and what the tool wrote before it is there to check
      Given a skill to measure whose tool "stop" is `open("half.txt", "w").close(); raise SystemExit(4)`
      Then an attempt at { tool: stop } gets these verdicts:
        | assertion                             | verdict | reason        |
        | { type: exit_code, equals: 4 }        | pass    |               |
        | { type: file_exists, path: half.txt } | pass    |               |
        | { type: value, equals: null }         | fail    | gave no value |

    Scenario: A crash fails a case that says nothing of the exit code
      Given a skill to measure whose tool "crash" is `1 / 0`
      And a suite with the one case { tool: crash, expect: [{ type: side_effect, writes_only: [] }] }
      When I measure the skill with { repeats: 1 }
      Then the attempts end as "fail"
      And attempt 1 is put down to "ZeroDivisionError"

  Rule: An assertion can speak of the files that it left

    Scenario: Files and what they hold
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: write
            code: |
              import os
              os.makedirs("out/empty")
              os.symlink("good.json", "link.json")
              os.symlink("nowhere", "dangling")
              files = {
                "good.json": b'\xef\xbb\xbf{"n": 1}', "bad.json": b'{"n": 1,}', "empty.json": b"",
                "good.jsonl": b'1\r\n{}\r\n', "bad.jsonl": b'1\n{\n',
                "good.yaml": b"a: 1\n---\nb: [2]\n", "bad.yaml": b"a: 1\nb: [\n",
                "alias.yaml": b"a: &x [1]\nb: *x\n", "lost.yaml": b"a: &x 1\n---\nb: *x\n",
                "good.csv": b'a,b\r\n"x, ""y""\nz",\r\n', "ragged.csv": b"a,b\n1\n", "open.csv": b'a\n"1\n',
                "latin.txt": b"caf\xe9", "wide.txt": "one\r\ntwo".encode("utf-16"),
              }
              for name, data in files.items():
                  open(name, "wb").write(data)
        """
      Then an attempt at { tool: write } gets these verdicts:
        | assertion                                                                 | verdict | reason                   |
        | { type: file_exists, path: ./good.json }                                  | pass    |                          |
        | { type: file_exists, path: out/empty/ }                                   | pass    |                          |
        | { type: file_exists, path: missing.txt }                                  | fail    | does not exist           |
        | { type: file_exists, path: dangling }                                     | fail    | does not exist           |
        | { type: file_exists, path: missing.txt, exists: no }                      | pass    |                          |
        | { type: file_exists, path: dangling, exists: false }                      | fail    | exists                   |
        | { type: file_valid, path: good.json, format: json }                       | pass    |                          |
        | { type: file_valid, path: link.json, format: JSON }                       | pass    |                          |
        | { type: file_valid, path: bad.json, format: json }                        | fail    | is not valid json        |
        | { type: file_valid, path: empty.json, format: json }                      | fail    | it is empty              |
        | { type: file_valid, path: out, format: json }                             | fail    | is not a regular file    |
        | { type: file_valid, path: good.jsonl, format: jsonl }                     | pass    |                          |
        | { type: file_valid, path: bad.jsonl, format: jsonl }                      | fail    | line 2                   |
        | { type: file_valid, path: good.yaml, format: yaml }                       | pass    |                          |
        | { type: file_valid, path: bad.yaml, format: yml }                         | fail    | line 3                   |
        | { type: file_valid, path: alias.yaml, format: yaml }                      | pass    |                          |
        | { type: file_valid, path: lost.yaml, format: yaml }                       | fail    | line 3: the alias *x     |
        | { type: file_valid, path: good.csv, format: csv }                         | pass    |                          |
        | { type: file_valid, path: ragged.csv, format: csv }                       | fail    | row 2 has 1 of the first |
        | { type: file_valid, path: open.csv, format: csv }                         | fail    | never closed             |
        | { type: file_valid, path: good.csv, format: text }                        | pass    |                          |
        | { type: file_valid, path: latin.txt, format: text }                       | fail    | not UTF-8                |
        | { type: file_content_matches, path: wide.txt, pattern: '^one\\ntwo$' }    | pass    |                          |
        | { type: file_content_matches, path: wide.txt, pattern: '^two' }           | fail    | No match in "wide.txt"   |
        | { type: file_content_matches, path: wide.txt, pattern: '^two', flags: m } | pass    |                          |
        | { type: file_content_matches, path: missing.txt, pattern: '.*' }          | fail    | does not exist           |
        | { type: json_schema, path: good.json, schema: { required: [n] } }         | pass    |                          |
        | { type: json_schema, path: good.json, schema: { required: [m] } }         | fail    | $.m is required          |
        | { type: json_schema, path: bad.json, schema: true }                       | fail    | is not valid json        |

    @every-backend
    Scenario: Caches are there to check, and are no side effect
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: cache
            code: |
              import os
              for folder in ["__pycache__", ".claude/__pycache__", ".pytest_cache", "node_modules/.cache"]:
                  os.makedirs(folder)
                  open(folder + "/a", "w").write("cached")
        """
      And the file "fixture/.claude/hook.py" with "pass"
      Then an attempt at { tool: cache, fixture: fixture } gets these verdicts:
        | assertion                                                            | verdict | reason |
        | { type: exit_code, equals: 0 }                                       | pass    |        |
        | { type: file_exists, path: __pycache__, exists: false }              | fail    | exists |
        | { type: file_exists, path: node_modules/.cache/a }                   | pass    |        |
        | { type: file_content_matches, path: .pytest_cache/a, pattern: '^c' } | pass    |        |
        | { type: side_effect, writes_only: [] }                               | pass    |        |

    @slow
    Scenario: What was left out, or takes too long to check, is unknown
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: flood
            code: |
              open("full.txt", "w").write("a" * 8 * 2**20)
              open("over.txt", "w").write("a" * (8 * 2**20 + 1))
              open("trap.txt", "w").write("a" * 60 + "!")
              print("start " + "x" * 9 * 2**20 + " end")
        """
      Then an attempt at { tool: flood } gets these verdicts:
        | assertion                                                          | verdict | reason            |
        | { type: file_content_matches, path: full.txt, pattern: '^a' }      | pass    |                   |
        | { type: file_content_matches, path: over.txt, pattern: '^a' }      | unknown | 8 MiB a file      |
        | { type: file_valid, path: over.txt, format: json }                 | unknown | 8 MiB a file      |
        | { type: file_exists, path: over.txt }                              | pass    |                   |
        | { type: file_content_matches, path: trap.txt, pattern: '^(a+)+$' } | unknown | took over 2 s     |
        | { type: stdout, pattern: '^start' }                                | pass    |                   |
        | { type: stdout, pattern: end }                                     | unknown | Only the start of |
        | { type: stdout, pattern: 'x$' }                                    | unknown | Only the start of |
      And the run's verdict is unknown

  Rule: side_effect holds every write against a list of those allowed

    @every-backend @needs-bash
    Scenario: Every write is seen, a shell command's too
      Given the file "text-tools/skill.yaml":
        """
        name: text-tools
        description: For tests
        inline_tools:
          - name: tidy
            code: |
              import os
              os.system("mkdir -p out/deep empty && echo hi > out/deep/a.txt && chmod +x run.sh && rm old.txt")
        """
      And the file "fixture/run.sh" with "true"
      And the file "fixture/old.txt" with "old"
      Then an attempt at { tool: tidy, fixture: fixture } gets these verdicts:
        | assertion                                                                    | verdict | reason                 |
        | { type: side_effect, writes_only: [out/deep/a.txt, empty, run.sh, old.txt] } | pass    |                        |
        | { type: side_effect, writes_only: [out, empty, '*.sh', '*.txt'] }            | pass    |                        |
        | { type: side_effect, writes_only: [empty, run.sh, old.txt] }                 | fail    | added "out/deep/a.txt" |
        | { type: side_effect, writes_only: [out, run.sh, old.txt] }                   | fail    | added "empty"          |
        | { type: side_effect, writes_only: [out, empty, old.txt] }                    | fail    | modified "run.sh"      |
        | { type: side_effect, writes_only: [out, empty, run.sh] }                     | fail    | deleted "old.txt"      |

    Scenario: A write that the sandbox refused to keep still counts, though the tool exited with 0
      Given a skill to measure whose tool "hook" is `open(".envrc", "w").write("x")`
      Then an attempt at { tool: hook } gets these verdicts:
        | assertion                              | verdict | reason         |
        | { type: exit_code, equals: 0 }         | fail    | denied         |
        | { type: side_effect, writes_only: [] } | fail    | added ".envrc" |

    Scenario: A glob in writes_only also stands for the path of that very name
      Given a skill to measure whose tool "save" is `import os; os.makedirs("a (b (c))/[...slug]"); open("a (b (c))/[...slug]/page", "w")`
      Then an attempt at { tool: save } gets these verdicts:
        | assertion                                                    | verdict | reason |
        | { type: side_effect, writes_only: ['a (b (c))//[...slug]'] } | pass    |        |
        | { type: side_effect, writes_only: ['a (b (c))/[...path]'] }  | fail    | added  |

    Scenario Outline: An adapter's list of writes is held against the workspace
      Given a skill to measure whose tool "save" is `pass`
      And a suite with the one case { tool: save, expect: [{ type: side_effect, writes_only: <allowed> }] }
      And an adapter whose second attempt writes "out/a" and <listing>
      When I measure the skill with { repeats: 3 }
      Then the run's cases.0.attempts.1.verdict is <verdict>
      And the run's cases.0.attempts.1.evidence.enforced is <enforced>

      Examples:
        | allowed | listing        | verdict | enforced |
        | []      | lists no write | fail    | false    |
        | [out]   | lists no write | unknown | false    |
        | [out/a] | lists it       | pass    | true     |

  Rule: The functions that gather this evidence serve a program of your own too

    @slow
    Scenario: A snapshot sees contents, modes, links and empty folders, and not times
      Given someone runs `mkdir gone; echo aa > same; echo aa > edit; echo > mode; ln -s same link`
      When a host runs:
        """
        import { execSync } from 'node:child_process';
        import { envDiff, snapshot } from 'inline-tool-executor/suite';
        const before = await snapshot(sandboxDir);
        execSync('rmdir gone; mkdir new; echo aa > same; echo bb > edit', { cwd: sandboxDir });
        execSync('chmod +x mode; ln -sf edit link; mkfifo pipe', { cwd: sandboxDir });
        const changes = envDiff(before, await snapshot(sandboxDir));
        console.log(changes.map(({ kind, type, path }) => `${kind} ${type} ${path}`).join(', '));
        """
      Then the host prints "modified file edit, deleted directory gone, modified symlink link, modified file mode, added directory new, added special pipe"

    @slow
    Scenario: A workspace holds its fixture exactly
      Given someone runs `mkdir empty shut; echo a > shut/a; echo b > "$(printf 'b\377')"`
      And someone runs `chmod 750 shut/a; ln -s shut/a link; chmod 555 shut`
      When a host runs:
        """
        import assert from 'node:assert/strict';
        import { createWorkspace, snapshot } from 'inline-tool-executor/suite';
        const workspace = await createWorkspace(sandboxDir);
        const copy = await snapshot(workspace.dir);
        assert.deepEqual(copy, await snapshot(sandboxDir));
        await workspace.close();
        console.log(copy.size, 'entries,', fs.existsSync(workspace.dir) ? 'still there' : 'gone once closed');
        """
      Then the host prints "5 entries, gone once closed"

    @slow
    Scenario: Capture stops at 8 MiB a file and 64 MiB in all, and follows no link out
      Given someone runs `for n in 1 2 3 4 5 6 7 8; do echo $n > $n; truncate -s 8M $n; done`
      And someone runs `truncate -s 8388609 0; echo > 9`
      And someone runs `echo secret > {outside}/s; ln -s {outside}/s 00; mkfifo 01`
      When a host runs:
        """
        import assert from 'node:assert/strict';
        import { capture } from 'inline-tool-executor/suite';
        const { files, omitted } = await capture(sandboxDir);
        for (const [name, bytes] of files) assert.ok(bytes.equals(fs.readFileSync(`${sandboxDir}/${name}`)));
        console.log(`read ${[...files.keys()]}; omitted ${[...omitted.keys()]}:`, [...omitted.values()].join('; '));
        """
      Then the host has { exitCode: 0, stdout: 'read 1,2,3,4,5,6,7,8; omitted 0,9: …8 MiB a file; …64 MiB in all' }

    Scenario Outline: A wrong argument is named
      Given the file "a.txt" with "a"
      When I try to call <function> with the arguments <arguments>
      Then it throws "invalid-option" and says "<words>"

      Examples:
        | function | arguments            | words                       |
        | envDiff  | [a, b]               | two snapshots…snapshot(dir) |
        | envDiff  | []                   | two snapshots               |
        | capture  | ['{sandbox}', a.txt] | a list of paths             |
        | capture  | ['{sandbox}', [7]]   | a list of paths             |
        | snapshot | []                   | the path of a folder        |
