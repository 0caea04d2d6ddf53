Feature: What a case can expect

  Scenario: The exit code, the value, the output and the calls
    Given a skill to measure whose tool "count" is `print("Done"); return {"words": 2, "list": ["a", None]}`
    And a case with { tool: count } that expects:
      | assertion                                                             | verdict | reason                        |
      | { type: exit_code, equals: 0 }                                        | pass    |                               |
      | { type: exit_code, equals: 3 }                                        | fail    | It exited with 0              |
      | { type: value, equals: { list: [a, null], words: 2.0 } }              | pass    |                               |
      | { type: value, equals: { list: [a, null], words: '2' } }              | fail    | The value is {"words":2,      |
      | { type: value, equals: null }                                         | fail    |                               |
      | { type: json_schema, schema: { required: [words] } }                  | pass    |                               |
      | { type: json_schema, schema: { properties: { words: { const: 3 } } } } | fail   | $.words must be equal         |
      | { type: stdout, pattern: '^Done$' }                                   | pass    |                               |
      | { type: stdout, pattern: done }                                       | fail    | which holds "Done             |
      | { type: stdout, pattern: done, flags: i }                             | pass    |                               |
      | { type: trace, called: count, not_called: [save] }                    | pass    |                               |
      | { type: trace, called: save }                                         | fail    | "save" was not called…"count" |
      | { type: trace, not_called: count }                                    | fail    | "count" was called            |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  Scenario: Files and what they hold
    Given a skill to measure with these tools:
      """
      write: |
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
    And a case with { tool: write } that expects:
      | assertion                                                                     | verdict | reason                       |
      | { type: file_exists, path: ./good.json }                                      | pass    |                              |
      | { type: file_exists, path: out/empty/ }                                       | pass    |                              |
      | { type: file_exists, path: missing.txt }                                      | fail    | does not exist               |
      | { type: file_exists, path: dangling }                                         | fail    | does not exist               |
      | { type: file_exists, path: missing.txt, exists: no }                          | pass    |                              |
      | { type: file_exists, path: dangling, exists: false }                          | fail    | exists                       |
      | { type: file_valid, path: good.json, format: json }                           | pass    |                              |
      | { type: file_valid, path: link.json, format: JSON }                           | pass    |                              |
      | { type: file_valid, path: bad.json, format: json }                            | fail    | is not valid json            |
      | { type: file_valid, path: empty.json, format: json }                          | fail    | it is empty                  |
      | { type: file_valid, path: out, format: json }                                 | fail    | is not a regular file        |
      | { type: file_valid, path: good.jsonl, format: jsonl }                         | pass    |                              |
      | { type: file_valid, path: bad.jsonl, format: jsonl }                          | fail    | line 2                       |
      | { type: file_valid, path: good.yaml, format: yaml }                           | pass    |                              |
      | { type: file_valid, path: bad.yaml, format: yml }                             | fail    | line 3                       |
      | { type: file_valid, path: alias.yaml, format: yaml }                          | pass    |                              |
      | { type: file_valid, path: lost.yaml, format: yaml }                           | fail    | line 3: the alias *x         |
      | { type: file_valid, path: good.csv, format: csv }                             | pass    |                              |
      | { type: file_valid, path: ragged.csv, format: csv }                           | fail    | row 2 has 1 of the first     |
      | { type: file_valid, path: open.csv, format: csv }                             | fail    | never closed                 |
      | { type: file_valid, path: good.csv, format: text }                            | pass    |                              |
      | { type: file_valid, path: latin.txt, format: text }                           | fail    | not UTF-8                    |
      | { type: file_content_matches, path: wide.txt, pattern: '^one\\ntwo$' }        | pass    |                              |
      | { type: file_content_matches, path: wide.txt, pattern: '^two' }               | fail    | No match in "wide.txt"       |
      | { type: file_content_matches, path: wide.txt, pattern: '^two', flags: m }     | pass    |                              |
      | { type: file_content_matches, path: missing.txt, pattern: '.*' }              | fail    | does not exist               |
      | { type: json_schema, path: good.json, schema: { required: [n] } }             | pass    |                              |
      | { type: json_schema, path: good.json, schema: { required: [m] } }             | fail    | $.m is required              |
      | { type: json_schema, path: bad.json, schema: true }                           | fail    | is not valid json            |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  @every-backend @needs-bash
  Scenario: Every write is seen, a shell command's too
    Given a skill to measure with these tools:
      """
      tidy: |
        import os
        os.system("mkdir -p out/deep empty && echo hi > out/deep/a.txt && chmod +x run.sh && rm old.txt")
      """
    And the file "fixture/run.sh" with "true"
    And the file "fixture/old.txt" with "old"
    And a case with { tool: tidy, fixture: fixture } that expects:
      | assertion                                                                     | verdict | reason                 |
      | { type: side_effect, writes_only: [out/deep/a.txt, empty, run.sh, old.txt] }  | pass    |                        |
      | { type: side_effect, writes_only: [out, empty, '*.sh', '*.txt'] }             | pass    |                        |
      | { type: side_effect, writes_only: [empty, run.sh, old.txt] }                  | fail    | added "out/deep/a.txt" |
      | { type: side_effect, writes_only: [out, run.sh, old.txt] }                    | fail    | added "empty"          |
      | { type: side_effect, writes_only: [out, empty, old.txt] }                     | fail    | modified "run.sh"      |
      | { type: side_effect, writes_only: [out, empty, run.sh] }                      | fail    | deleted "old.txt"      |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  @every-backend
  Scenario: Caches are there to check, and are no side effect
    Given a skill to measure with these tools:
      """
      cache: |
        import os
        for folder in ["__pycache__", ".claude/__pycache__", ".pytest_cache", "node_modules/.cache"]:
            os.makedirs(folder)
            open(folder + "/a", "w").write("cached")
      """
    And the file "fixture/.claude/hook.py" with "pass"
    And a case with { tool: cache, fixture: fixture } that expects:
      | assertion                                                            | verdict | reason |
      | { type: exit_code, equals: 0 }                                       | pass    |        |
      | { type: file_exists, path: __pycache__, exists: false }              | fail    | exists |
      | { type: file_exists, path: node_modules/.cache/a }                   | pass    |        |
      | { type: file_content_matches, path: .pytest_cache/a, pattern: '^c' } | pass    |        |
      | { type: side_effect, writes_only: [] }                               | pass    |        |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  Scenario: A write that the sandbox refused to keep still counts, though the tool exited with 0
    Given a skill to measure whose tool "hook" is `open(".envrc", "w").write("x")`
    And a case with { tool: hook } that expects:
      | assertion                              | verdict | reason         |
      | { type: exit_code, equals: 0 }         | fail    | denied         |
      | { type: side_effect, writes_only: [] } | fail    | added ".envrc" |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  Scenario: A failure can be expected, and what the tool wrote before it is there to check
    Given a skill to measure whose tool "stop" is `open("half.txt", "w").close(); raise SystemExit(4)`
    And a case with { tool: stop } that expects:
      | assertion                             | verdict | reason        |
      | { type: exit_code, equals: 4 }        | pass    |               |
      | { type: file_exists, path: half.txt } | pass    |               |
      | { type: value, equals: null }         | fail    | gave no value |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  Scenario: A glob in writes_only also stands for the path of that very name
    Given a skill to measure whose tool "save" is `import os; os.makedirs("a (b (c))/[...slug]"); open("a (b (c))/[...slug]/page", "w")`
    And a case with { tool: save } that expects:
      | assertion                                                    | verdict | reason |
      | { type: side_effect, writes_only: ['a (b (c))//[...slug]'] } | pass    |        |
      | { type: side_effect, writes_only: ['a (b (c))/[...path]'] }  | fail    | added  |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict

  Scenario: A crash fails a case that says nothing of the exit code
    Given a skill to measure whose tool "crash" is `1 / 0`
    And a suite with the one case { tool: crash, expect: [{ type: side_effect, writes_only: [] }] }
    When I measure the skill in the sandbox with { repeats: 1 }
    Then the attempts end as "fail"
    And attempt 1 is put down to "ZeroDivisionError"

  Scenario: What was left out, or takes too long to check, is unknown
    Given a skill to measure with these tools:
      """
      flood: |
        open("full.txt", "w").write("a" * 8 * 2**20)
        open("over.txt", "w").write("a" * (8 * 2**20 + 1))
        open("trap.txt", "w").write("a" * 60 + "!")
        print("start " + "x" * 9 * 2**20 + " end")
      """
    And a case with { tool: flood } that expects:
      | assertion                                                          | verdict | reason            |
      | { type: file_content_matches, path: full.txt, pattern: '^a' }      | pass    |                   |
      | { type: file_content_matches, path: over.txt, pattern: '^a' }      | unknown | 8 MiB a file      |
      | { type: file_valid, path: over.txt, format: json }                 | unknown | 8 MiB a file      |
      | { type: file_exists, path: over.txt }                              | pass    |                   |
      | { type: file_content_matches, path: trap.txt, pattern: '^(a+)+$' } | unknown | took over 2 s     |
      | { type: stdout, pattern: '^start' }                                | pass    |                   |
      | { type: stdout, pattern: end }                                     | unknown | Only the start of |
      | { type: stdout, pattern: 'x$' }                                    | unknown | Only the start of |
    When I measure the skill in the sandbox
    Then each assertion gets its verdict
    And the run record has verdict: unknown

  Scenario: A snapshot sees contents, modes, links and empty folders, and not times
    Given the suite's folder is changed by `mkdir -p d/gone; cd d; echo aa > same; echo aa > edit; echo > mode; ln -s same link`
    When I take a snapshot of "d"
    And the suite's folder is changed by `cd d; rmdir gone; mkdir new; echo aa > same; echo bb > edit; chmod +x mode; ln -sf edit link; mkfifo pipe`
    Then envDiff finds "modified file edit, deleted directory gone, modified symlink link, modified file mode, added directory new, added special pipe" in "d"

  Scenario: A workspace holds its fixture exactly
    Given the suite's folder is changed by `mkdir -p f/empty f/shut; cd f; echo a > shut/a; echo b > "$(printf 'b\377')"; chmod 750 shut/a; ln -s shut/a link; chmod 555 shut`
    Then a workspace made from "f" is a faithful copy, and goes when closed

  Scenario: Capture stops at 8 MiB a file and 64 MiB in all, and follows no link out
    Given the suite's folder is changed by `mkdir d; cd d; for n in 1 2 3 4 5 6 7 8; do truncate -s 8M $n; done; truncate -s 8388609 0; echo > 9`
    And the suite's folder is changed by `echo secret > {outside}/s; ln -s {outside}/s d/00; mkfifo d/01`
    Then capture of "d" reads "1, 2, 3, 4, 5, 6, 7, 8" and omits { "0": 8 MiB a file, "9": 64 MiB in all }

  Scenario Outline: An adapter's list of writes is held against the workspace
    Given a skill to measure whose tool "save" is `pass`
    And a suite with the one case { tool: save, expect: [{ type: side_effect, writes_only: <allowed> }] }
    When I measure an adapter whose second attempt does `return task.workspace.context.write('out/a', '').then(() => ({ writes: <writes> }))`
    Then the run record has cases.0.attempts.1.verdict: <verdict>
    And the run record has cases.0.attempts.1.evidence.enforced: <enforced>

    Examples:
      | allowed | writes                                           | verdict | enforced |
      | []      | []                                               | fail    | false    |
      | [out]   | []                                               | unknown | false    |
      | [out/a] | [{ path: 'out/a', kind: 'added', type: 'file' }] | pass    | true     |

  Scenario Outline: A wrong argument is named
    Given the file "a.txt" with "a"
    When I call the suite runner's <function> with <arguments>
    Then the suite runner refuses with "invalid-option" and "<words>"

    Examples:
      | function | arguments            | words                       |
      | envDiff  | [a, b]               | two snapshots…snapshot(dir) |
      | envDiff  | []                   | two snapshots               |
      | capture  | ['{sandbox}', a.txt] | a list of paths             |
      | capture  | ['{sandbox}', [7]]   | a list of paths             |
      | snapshot | []                   | the path of a folder        |
