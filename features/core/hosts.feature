@every-backend
Feature: Living inside a host
  The host is the Node program that uses this library. The library keeps no host alive, installs nothing in it, and
  leaves nothing running when the host dies.

  Rule: Closing an executor lets its calls finish

    Scenario: Closing waits for running calls and refuses new ones
      Given a writable skill context
      And a python tool `import time; print("go"); time.sleep(0.3); return 1`
      When I start the inline tool, and it prints
      And I close the executor, which waits until the running call is on record
      Then the call returns 1
      When I try to execute the inline tool
      Then it throws "closed"

    Scenario: A host function may close the executor
      Given a writable skill context
      And the call has the host function close_executor
      When I run the python tool `host.close_executor(); open("a", "w"); return 1`
      Then the call returns 1
      And the sandbox holds only "a"
      When I try to execute the inline tool
      Then it throws "closed"

  Rule: However the host ends, nothing of the library's stays behind

    @slow
    Scenario: A host that never calls close() exits by itself, with no signal handler of ours
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const executor = new InlineToolExecutor({ isolation });
        const { value } = await executor.execute({ code: 'open("a", "w")\nreturn 1' }, context);
        await executor.warm(context);
        console.log(value, ['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.listenerCount(name)).join(''));
        """
      Then the host prints "1 000"
      And no process of the host's is left

    @slow
    Scenario: A host that is killed in mid-call, while spares wait, leaves no process, and the next open sweeps up
      When a host is killed as soon as it prints:
        """
        const context = await SkillContext.open({ writable: true });
        const executor = new InlineToolExecutor({ isolation });
        await executor.warm(context, { language: 'javascript', code: '1' });
        const code = 'import subprocess\nopen("a", "w")\nchild = subprocess.Popen(["sleep", "300"], start_new_session=True)\nprint("go")\nchild.wait()';
        await executor.execute({ code }, context, { onOutput: console.log });
        """
      Then no process of the host's is left
      And its stages and its temporary sandbox stay until the next open

    @slow
    Scenario Outline: A worker thread that ends closes none of the main thread's descriptors
      When a host runs:
        """
        import { once } from 'node:events';
        import { isMainThread, parentPort, Worker } from 'node:worker_threads';
        if (isMainThread) {
          const worker = new Worker(new URL(import.meta.url));
          await once(worker, 'message');
          // These take the numbers that the worker has used and given back.
          const own = Array.from({ length: 200 }, () => fs.openSync('/dev/null'));
          await worker.terminate();
          console.log(own.filter((fd) => fs.fstatSync(fd).isCharacterDevice()).length);
        } else {
          const [context, executor] = [await SkillContext.open({ sandboxDir, writable: true }), new InlineToolExecutor({ isolation })];
          for (let n = 0; n < 3; n++) await executor.execute({ code: `open("f${n}", "w")` }, context);
          <ending>;
          parentPort.on('message', () => {}).postMessage('done');
        }
        """
      Then the host prints "200"
      And the sandbox holds only "f0, f1, f2"
      And no process of the host's is left

      Examples:
        | ending                       |
        | await executor.close()       |
        | await executor.warm(context) |

  Rule: The library needs little of its host

    @slow
    Scenario Outline: A bundled host runs Python and TypeScript tools, with no file of ours beside it
      When a host that esbuild bundled as <format> runs:
        """
        import { InlineToolExecutor, SkillContext } from 'inline-tool-executor';
        SkillContext.open({ writable: true }).then(async (context) => {
          const executor = new InlineToolExecutor({ isolation });
          const python = await executor.execute({ code: 'open("a", "w").write("x")\nreturn 1', outputSchema: { type: 'number' } }, context);
          const typescript = await executor.execute({ language: 'typescript', code: 'return 2 as number' }, context);
          console.log(python.value ?? python, typescript.value ?? typescript, (await context.tracker.diff(python.id)).includes('+x'));
          await Promise.all([context.close(), executor.close()]);
        });
        """
      Then the host prints "1 2 true"

      Examples:
        | format |
        | esm    |
        | cjs    |

    @slow
    Scenario: Time limits hold without ps on PATH, and text survives LANG=C
      Given the host's machine has only python3 and bwrap on PATH, and LANG=C
      When a host runs:
        """
        const code = 'import subprocess\nprint(input(), "é中")\nsubprocess.run(["sleep", "300"])';
        const options = { stdin: 'ü\n', limits: { timeoutMs: 1500 } };
        const context = await SkillContext.open({ sandboxDir });
        const { error, stdout } = await new InlineToolExecutor({ isolation }).execute({ code }, context, options);
        console.log(error.code, stdout.trim());
        """
      Then the host prints "timeout ü é中"
      And no process of the host's is left

  Rule: Trouble in the host costs a call at most

    Scenario: A state folder that someone cleared is made again
      Given a writable skill context
      When I run the python tool `open("a", "w")`
      And the executor is warmed
      # Twice, as the last call's stage may be going at the same moment.
      And someone runs `chmod -R u+rwX {state} || :; rm -rf {state} || rm -rf {state}`
      And I run the python tool `open("b", "w")`
      Then the sandbox holds only "a, b"

    @slow
    Scenario: A spare that came up while descriptors were short fails no later call
      Given the host is started after `ulimit -n 512`
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const executor = new InlineToolExecutor({ isolation });
        const rest = (ms) => new Promise((go) => setTimeout(go, ms));
        const outcomes = new Set();
        for (const ms of [1, 2, 3, 4, 6, 8, 12, 16, 0]) {
          outcomes.add((await executor.execute({ code: 'pass' }, context)).error?.message ?? 'success');
          await rest(ms);
          const held = [];
          try {
            while (held.length < 512) held.push(fs.openSync('/dev/null'));
          } catch {}
          await rest(80);
          held.forEach((fd) => fs.closeSync(fd));
        }
        console.log(...outcomes);
        """
      Then the host prints "success"

    @slow
    Scenario Outline: A host that runs short of descriptors gets an error, and recovers
      Given the host is started after `ulimit -n 512`
      When a host runs:
        """
        const context = await SkillContext.open({ sandboxDir, writable: true });
        const shared = new InlineToolExecutor({ isolation });
        const outcomes = new Set();
        for (let free = 0; free < 90 && !outcomes.has('success'); free += 3) {
          const executor = <executor>;
          const call = async () => (await executor.execute({ code: 'open("a", "a").write("x")' }, context)).error;
          const held = [];
          try {
            while (held.length < 512) held.push(fs.openSync('/dev/null'));
          } catch {}
          held.splice(held.length - free).forEach((fd) => fs.closeSync(fd));
          const error = await call();
          held.forEach((fd) => fs.closeSync(fd));
          outcomes.add(error?.code ?? 'success');
          if (error && error.code !== 'internal') console.log(free, error);
          const later = await call();
          if (later) console.log('later', free, later);
          if (executor !== shared) await executor.close();
        }
        console.log(...outcomes);
        """
      Then the host prints "internal success"

      Examples:
        | executor |
        | shared   |

      @needs-own-backend
      Examples: The shortage meets the probe
        | executor                              |
        | new InlineToolExecutor({ isolation }) |
