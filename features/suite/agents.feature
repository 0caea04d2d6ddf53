Feature: Measuring an agent's command line
  A case may give a prompt in place of a tool. The command adapter hands it to an agent's command line, which runs in
  the attempt's workspace with no sandbox. So the adapter only observes, and says what it could not see.

  Background:
    Given a skill to measure whose tool "count" is `return 2`
    And the file "agent.cjs":
      """
      const fs = require('node:fs');
      fs.writeFileSync('seen.json', JSON.stringify({ args: process.argv.slice(2), stdin: fs.readFileSync(0, 'utf8') }));
      console.log('done');
      """

  Rule: The agent gets the prompt and the skill, and can spoil neither

    Scenario Outline: The prompt arrives whole, and no shell reads it
      Given the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 1
        cases:
          - id: quoting
            prompt: &prompt "it's $(touch hit) `touch hit`; \"$&\" {model} * > hit\nnext line"
            expect:
              - { type: json_schema, path: seen.json, schema: { const: <seen> } }
              - { type: file_exists, path: hit, exists: false }
        """
      And the agent [node, '{sandbox}/agent.cjs', <arguments>]
      When I measure the skill
      Then the attempts end as "pass"

      Examples:
        | arguments      | seen                               |
        | -p, '{prompt}' | { args: [-p, *prompt], stdin: '' } |
        | -p             | { args: [-p], stdin: *prompt }     |

    Scenario: The agent gets its model, its system prompt and a copy of the skill that it cannot spoil
      Given the file "text-tools/notes.md" with "first"
      And the file "text-tools/.env" with "KEY=1"
      And the file "agent.cjs":
        """
        const fs = require('node:fs');
        const { SKILL_DIR, AGENT_MODEL, AGENT_SYSTEM_PROMPT } = process.env;
        const [skill, ...rest] = process.argv.slice(2);
        console.log(fs.readdirSync(skill).join(), fs.readFileSync(SKILL_DIR + '/notes.md', 'utf8'), ...rest, AGENT_MODEL, AGENT_SYSTEM_PROMPT);
        fs.writeFileSync(skill + '/notes.md', 'spoilt');
        """
      And the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 2
        cases: [{ id: copy, prompt: go, expect: [{ type: stdout, pattern: '^notes.md,skill.yaml first --model=m s m s$' }] }]
        """
      And the agent [node, '{sandbox}/agent.cjs', '{skill}', '--model={model}', '{systemPrompt}'] with { model: m, systemPrompt: s }
      When I measure the skill
      Then the attempts end as "pass, pass"
      And "text-tools/notes.md" holds "first"

  Rule: Only what shows in the workspace and the output is judged

    Scenario: It only observes, and a claim that it cannot see is unknown
      Given the agent [node, '{sandbox}/agent.cjs'] with { model: small }
      Then an attempt at { prompt: go } gets these verdicts:
        | assertion                                       | verdict | reason                           |
        | { type: exit_code, equals: 0 }                  | pass    |                                  |
        | { type: stdout, pattern: done }                 | pass    |                                  |
        | { type: file_exists, path: seen.json }          | pass    |                                  |
        | { type: side_effect, writes_only: [seen.json] } | unknown | writes outside it cannot be seen |
        | { type: side_effect, writes_only: [] }          | fail    | added "seen.json"                |
        | { type: trace, called: count }                  | unknown | cannot see which tools           |
        | { type: trace, not_called: count }              | unknown | cannot see which tools           |
        | { type: value, equals: null }                   | unknown | cannot see a value               |
      And the run's host is { name: command, mode: observed, model: small }

    Scenario: Its changes to a fixture are found, and its links lead no assertion outside
      Given the file "{outside}/secret.txt" with "secret"
      And someone runs `mkdir fixture; echo aa > fixture/kept; echo aa > fixture/edited`
      And the file "agent.cjs":
        """
        const fs = require('node:fs');
        fs.writeFileSync('edited', 'bb\n');
        fs.symlinkSync('{outside}', 'out');
        require('node:child_process').execFileSync('mkfifo', ['pipe']);
        """
      And the agent [node, '{sandbox}/agent.cjs']
      Then an attempt at { prompt: go, fixture: fixture } gets these verdicts:
        | assertion                                                             | verdict | reason                         |
        | { type: side_effect, writes_only: [out, pipe] }                       | fail    | It also modified "edited".     |
        | { type: file_content_matches, path: out/secret.txt, pattern: secret } | fail    | link that leaves the workspace |
        | { type: file_exists, path: out/secret.txt }                           | fail    | link that leaves the workspace |
        | { type: file_valid, path: pipe, format: text }                        | fail    | not a regular file             |

  Rule: An agent that breaks says nothing of the skill

    @slow
    Scenario: An agent that dies or hangs is unknown, one that exits with an error has failed, and none leaves a process
      Given the file "agent.cjs":
        """
        const prompt = process.argv[2];
        require('node:child_process').spawn('sleep', ['100'], { stdio: 'inherit' }).unref();
        if (prompt === 'die') process.kill(process.pid, 'SIGKILL');
        if (prompt === 'hang') process.on('SIGTERM', () => {}), setTimeout(() => {}, 100_000);
        if (prompt === 'fail') process.exitCode = 2;
        """
      And the file "suite.yaml":
        """
        skill: ./text-tools
        repeats: 1
        cases:
          - { id: a, prompt: die, expect: &ok [{ type: exit_code, equals: 0 }] }
          - { id: b, prompt: hang, timeout: 1, expect: *ok }
          - { id: c, prompt: fail, expect: *ok }
          - { id: d, prompt: work, expect: *ok }
          - { id: e, tool: count, expect: *ok }
        """
      And the agent [node, '{sandbox}/agent.cjs', '{prompt}']
      When I measure the skill
      Then the attempts end as "unknown; unknown; fail; pass; unknown"
      And attempt 1 is put down to "The agent died of SIGKILL"
      And no process of the host's is left

    Scenario Outline: A command that cannot start is unknown, with the cure
      Given a suite with the one case { prompt: "a\0b", expect: [{ type: exit_code, equals: 0 }] }
      And the agent <command>
      When I measure the skill
      Then the run's verdict is unknown
      And attempt 1 is put down to "<words>"

      Examples:
        | command                     | words                         |
        | ['{outside}/agent --print'] | no such program…each argument |
        | ['{sandbox}/agent.cjs']     | chmod +x                      |
        | [echo, '{prompt}']          | holds a NUL…use stdin         |

    @slow
    Scenario Outline: An agent's script that is missing is no failure of the skill
      Given the file "fixture/own.cjs" with "require('node:fs').readFileSync(process.argv[2])"
      And a suite with the one case { prompt: go, fixture: fixture, expect: [{ type: exit_code, equals: 0 }] }
      When the shell runs `inline-tool suite suite.yaml --repeats 1 -- <command>`
      Then the shell's status is <status>
      And the shell's output holds `<words>`

      Examples:
        | command                | status | words                                 |
        | node ./nope.mjs        | 3      | cannot find "./nope.mjs"…Check        |
        | python3 -u nope.py     | 3      | cannot find "nope.py"                 |
        | node agent.cjs         | 3      | cannot find "agent.cjs"…"./agent.cjs" |
        | node own.cjs own.cjs   | 0      | 1 case passed                         |
        | node own.cjs ./gone.js | 1      | It exited with 1                      |

    Scenario Outline: A wrong command is refused at once
      When I try to call commandAdapter with the arguments [<options>]
      Then it throws "invalid-option" and says "<words>"

      Examples:
        | options                         | words                     |
        | { command: [] }                 | must name a program       |
        | { command: 'agent -p' }         | must be a list of words   |
        | { command: ['{prompt}'] }       | must start with a program |
        | { command: ['{skill}/run'] }    | must start with a program |
        | { command: [agent, '{model}'] } | give model too            |
