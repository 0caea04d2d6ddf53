Feature: Scripts become tools
  Most skills declare no tools, and only have a scripts/ folder. The loader reads those files, without running them, to
  tell which are tools, what they are called and what they do.

  Rule: A script is a tool if running it does something, and a helper if it is only loaded

    Scenario: Programs and helpers in Python
      Given a SKILL.md beside these files:
        | scripts/guarded.py         | import plain_helper, both\nif __name__ == "__main__":\n    print(1)      |
        | scripts/both.py            | def f(): pass\nif __name__ == "__main__": f()                            |
        | scripts/bare.py            | import sys\nfor line in sys.stdin:\n    print(line)                      |
        | scripts/function.py        | def run(input_data):\n    return 1                                       |
        | scripts/office/nested.py   | print(1)                                                                 |
        | scripts/plain_helper.py    | print("loaded")                                                          |
        | scripts/unused_helper.py   | #!/usr/bin/env python3\nX: dict = {\n"a": f(1),\n}\n@cache\ndef f(): g() |
        | scripts/optional_import.py | try:\n    import x\nexcept ImportError:\n    print("no x")               |
        | scripts/refuses.py         | if __name__ == "__main__":\n    raise RuntimeError("Import me")          |
        | scripts/quoted.py          | T = """\nif __name__ == "__main__":\n    main()\n"""                     |
        | scripts/__init__.py        | print(1)                                                                 |
        | scripts/_private.py        | print(1)                                                                 |
        | scripts/test_bare.py       | print(1)                                                                 |
        | scripts/data.json          | {}                                                                       |
        | examples/demo.py           | print(1)                                                                 |
      When loadSkill reads "{skill}"
      Then the loaded tools are "bare, both, function, guarded, nested"
      And the loaded tool "function" has { entry: run }
      And loadSkill gives no warning

    Scenario: Programs and helpers in the other languages
      Given a SKILL.md beside these files:
        | scripts/build.sh    | source "$(dirname "$0")/common.sh"\necho built          |
        | scripts/common.sh   | echo loaded                                             |
        | scripts/unused.sh   | NAME="a b"\nsay() {\n  echo "$1"\n}                     |
        | scripts/cli         | #!/usr/bin/env node\nconsole.log("no extension")        |
        | scripts/count.mjs   | import { n } from './numbers.js';\nconsole.log(n);      |
        | scripts/numbers.ts  | export const n: number = 1;\nconsole.log('loaded');     |
        | scripts/library.cjs | module.exports = { a: 1 };                              |
        | scripts/either.cjs  | exports.f = () => 1;\nif (require.main === module) f(); |
        | scripts/types.d.ts  | declare const a: 1;                                     |
        | scripts/deploy.rb   | puts 1                                                  |
      And a read-only skill context
      When loadSkill reads "{skill}"
      Then the loaded tools are "build, cli, count, either"
      And loadSkill gives the one warning `scripts/deploy.rb: This is no tool`
      When the loaded tool "cli" is called with {}
      Then the call prints "no extension"

    Scenario: Less plain ways to do something
      Given a SKILL.md beside these files:
        | scripts/a.py  | def main(): return 0\nraise SystemExit(main())     |
        | scripts/b.py  | import subprocess\ndone = subprocess.run(["ls"])   |
        | scripts/c.sh  | LC_ALL="C" sort "$1"                               |
        | scripts/d.sh  | {\n  date\n} > out.txt                             |
        | scripts/e.mjs | export async function main() {}\nvoid main();      |
        | scripts/f.mjs | export function main() {}\ntry { main() } catch {} |
      When loadSkill reads "{skill}"
      Then the loaded tools are "a, b, c, d, e, f"

    Scenario: A script that shares a name with a library's part is no helper
      Given a SKILL.md beside these files:
        | scripts/main.py    | from scipy import stats\nimport json.load\nfrom lib import one\nimport lib.two as t\nfrom . import (three)\nprint(1) |
        | scripts/stats.py   | print(1) |
        | scripts/load.py    | print(1) |
        | scripts/lib/one.py | print(1) |
        | scripts/lib/two.py | print(1) |
        | scripts/three.py   | print(1) |
      When loadSkill reads "{skill}"
      Then the loaded tools are "load, main, stats"

  Rule: A script elsewhere is a tool if the instructions say to run it

    Scenario: Ways to say so, and mentions that do not
      Given a SKILL.md beside these files:
        | a.py             | print(1)            |
        | b.js             | console.log(1)      |
        | bin/c            | #!/bin/sh\necho 1   |
        | tools/d.py       | print(1)            |
        | e.ts             | console.log(1)      |
        | f.sh             | echo 1              |
        | g.py             | print(1)            |
        | examples/demo.py | print(1)            |
        | template.js      | console.log(1)      |
        | main.py          | print(1)            |
        | library.py       | def f(): pass       |
        | _hidden.py       | print(1)            |
      And the file "{skill}/SKILL.md":
        """
        ---
        name: skill
        description: Does things
        ---
        First run `a.py`. See examples/demo.py, and copy `{baseDir}/template.js`.

            {baseDir}/b.js "query"
            $ ./bin/c --all
            python3 -u "$SKILL_DIR/tools/d.py" in.csv
            cat in.txt | npx tsx ~/.agents/skills/skill/e.ts
            uv run --with rich /home/me/g.py
            python src/main.py && python library.py && python _hidden.py && python ../outside/x.py

        To clean up, use `./f.sh --force`.
        """
      And a read-only skill context
      When loadSkill reads "{skill}"
      Then the loaded tools are "a, b, e, f, g, c, d"
      And loadSkill gives no warning
      When the loaded tool "d" is called with {}
      Then the call prints "1"

    Scenario: It takes no name from a script in scripts/, and makes none a helper
      Given a SKILL.md beside these files:
        | SKILL.md        | ---\nname: skill\ndescription: A\n---\nRun pack.py. |
        | pack.py         | import zip\nprint(1)                                |
        | scripts/pack.py | print(2)                                            |
        | scripts/zip.py  | print(3)                                            |
      When loadSkill reads "{skill}"
      Then the loaded tools are "pack, zip, pack_py"
      And the loaded tool "pack" has { script: scripts/pack.py }

  Rule: A tool's name, description and entry come from its file

    Scenario Outline: A description comes from the docstring or the leading comment: <file>
      Given a SKILL.md beside these files:
        | scripts/<file> | <text>\nprint(1) |
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { description: <description> }

      Examples:
        | file | text                                                                  | description |
        | a.py | #!/usr/bin/env python3\n# -*- coding: utf-8 -*-\n"""\n  Sum it.\n"""  | Sum it.     |
        | a.py | # Copyright 2024 Example\n# All rights reserved.\n\n# Sum it.         | Sum it.     |
        | a.py | # /// script\n# dependencies = []\n# ///\n# Sum it.                   | Sum it.     |
        | a.py | import os\ndef main():\n    """Sum it."""                             | Sum it.     |
        | a.py | import argparse\np = argparse.ArgumentParser(description="Sum it.")   | Sum it.     |
        | a.py | import os\n# Not about the file.                                      | null        |
        | a.js | 'use strict';\n/**\n * @file Sum it.\n */                             | Sum it.     |
        | a.ts | // @ts-nocheck\n// Sum it.                                            | Sum it.     |
        | a.sh | #!/bin/bash\nset -eu\n\n# ======\n# Sum it.\n# shellcheck disable=SC1 | Sum it.     |

    Scenario Outline: The entry is a top-level run that nothing calls
      Given a SKILL.md with the further fields `inline_tools:\n  - name: a\n    code: |\n      <code>`
      When loadSkill reads "{skill}"
      Then the loaded tool "a" has { entry: <entry> }

      Examples:
        | code                                                                | entry |
        | async def run(x): return 1                                          | run   |
        | def run(n): return n and run(n - 1)                                 | run   |
        | def run(x): pass\n      subprocess.run("run()")  # run()            | run   |
        | def run(x): pass\n      return run(input_data)                      | null  |
        | def run(x): pass\n      print(f"{run(1)} done")                     | null  |
        | def run(x): pass\n      def main(): run(1)\n      main()            | null  |
        | def label(run): return run["id"]\n      def run(x): pass            | run   |
        | def run(x): pass\n      def f(x):\n        for run in x: print(run) | run   |
        | def run(x): pass\n      for x in map(run, [1]): print(x)            | null  |
        | class A:\n          def run(self): pass                             | null  |

    Scenario: Two scripts of one name
      Given a SKILL.md beside these files:
        | scripts/old/pack.py | print(1) |
        | scripts/pack.py     | print(2) |
      When loadSkill reads "{skill}"
      Then the loaded tools are "pack, old_pack"
      And loadSkill gives the one warning `Another tool is named "pack", so this one is "old_pack"`

  Rule: What a skill declares is never lost

    Scenario: A declared script keeps its own settings and appears once
      Given a SKILL.md with the further fields `network: false\ninline_tools: [{ script: ./scripts/a.py, writes: false, input_schema: { type: object } }]`
      And the file "{skill}/scripts/a.py" with "print(1)"
      When loadSkill reads "{skill}"
      Then the loaded tools are "a"
      And the loaded tool "a" has { capabilities: { writes: false, network: false }, inputSchema: { type: object } }

    Scenario: A second skill file is not passed over in silence
      Given a SKILL.md beside these files:
        | skill.json | { "version": "1.0" } |
      When loadSkill reads "{skill}"
      Then loadSkill gives the one warning `skill.json: This file is not read`
      Given the file "{skill}/skill.yaml" with "network: false"
      When loadSkill reads "{skill}"
      Then it throws "invalid-file" and says ""SKILL.md" defines this skill too"
