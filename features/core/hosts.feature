@every-backend
Feature: Living inside a host
  The library keeps no host alive, installs nothing in it, and leaves nothing running when the host dies.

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

  Scenario: Time limits hold without ps on PATH, and text survives LANG=C
    When a host with a bare PATH and LANG=C runs:
      """
      const code = 'import subprocess\nprint(input(), "é中")\nsubprocess.run(["sleep", "300"])';
      const options = { stdin: 'ü\n', limits: { timeoutMs: 1500 } };
      const context = await SkillContext.open({ sandboxDir });
      const { error, stdout } = await new InlineToolExecutor({ isolation }).execute({ code }, context, options);
      console.log(error.code, stdout.trim());
      """
    Then the host prints "timeout ü é中"
    And no process of the host's is left

  Scenario Outline: A host that is bundled by esbuild
    Then a host bundled as <format> runs Python and TypeScript tools with a JSON Schema

    Examples:
      | format |
      | esm    |
      | cjs    |

  Scenario: Closing waits for running calls and refuses new ones
    Given a writable skill context
    And a python tool `import time; print("go"); time.sleep(0.3); return 1`
    When I close the executor while the tool runs
    Then the call returns 1
    And executing it again throws "closed"

  Scenario: A host function may close the executor
    Given a writable skill context
    And the call has a host function "shut" that closes the executor
    When I run the python tool `host.shut(); open("a", "w"); return 1`
    Then the call returns 1
    And the sandbox holds only "a"
    And executing it again throws "closed"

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

  Scenario Outline: A host that runs short of descriptors gets an error, and recovers
    When a host that may hold 512 descriptors runs:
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
      | executor                              |
      | shared                                |

    @needs-own-backend
    Examples: The shortage meets the probe
      | executor                              |
      | new InlineToolExecutor({ isolation }) |

  Scenario: A state folder that someone cleared is made again
    Given a writable skill context
    When I run the python tool `open("a", "w")`
    And someone removes the state folder
    And I run the python tool `open("b", "w")`
    Then the sandbox holds only "a, b"
