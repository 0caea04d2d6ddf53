Feature: Host functions as models write them
  A model calls a host function with keywords, awaits it, gathers many and passes bytes. A function that waits for a
  person stops the call's clock meanwhile.

  Background:
    Given a writable skill context
    And the call has the host functions echo, describe, buffer, meet, wait, hang, fail, approve, decline and misuse

  Rule: Python calls in any of its ways

    Scenario: Keyword arguments arrive as one last object
      When I run the python tool `return [host.describe(1, a=2, self=3), await host.aio.describe(name=1)]`
      Then the call returns ["[ 1, { a: 2, self: 3 } ]", "[ { name: 1 } ]"]

    Scenario Outline: A call is awaited or not, on <python>
      Given a writable skill context with { interpreters: { python: "<python>" } }
      And the file "helper.py" with "async def ask(x): return await host.echo(x)"
      And a python tool:
        """
        import asyncio, helper

        async def one(n):
            return await host.meet(3, n)

        async def add(*numbers):
            return sum(numbers)

        for value in (None, True, 1, 1.5, "a", [1], {"a": 1}):
            for got in (host.echo(value), await host.echo(value), await host.echo(*[value]), await helper.ask(value)):
                assert got == value and type(got) is type(value), got
        alias = host.echo
        assert await (alias(1) if alias else alias(2)) == 1
        assert await add(*map(host.echo, [1, 2])) == await add(host.echo(3)) == 3
        return await asyncio.gather(*[one(n) for n in range(3)])
        """
      When I execute the inline tool
      Then the call returns [0, 1, 2]

      Examples:
        | python  |
        | python3 |

      @needs-oldest-python
      Examples:
        | python               |
        | {TEST_OLDEST_PYTHON} |

      @needs-conda
      Examples:
        | python                         |
        | {TEST_CONDA_PREFIX}/bin/python |

    Scenario: Tasks, threads and other loops wait together
      Given a python tool:
        """
        import asyncio
        for _ in range(20):
            got = await asyncio.gather(
                asyncio.create_task(host.aio.meet(4, 1)),
                asyncio.to_thread(host.meet, 4, 2),
                asyncio.to_thread(asyncio.run, host.aio.meet(4, 3)),
                asyncio.wait_for(host.aio.meet(4, 4), 60),
                host.aio.fail(),
                return_exceptions=True,
            )
        return repr(got)
        """
      When I execute the inline tool
      Then the call returns "[1, 2, 3, 4, HostError('out of stock')]"

    Scenario: Cancelled calls, sent or queued, leave later ones their own answers
      Given a python tool:
        """
        import asyncio
        tasks = [asyncio.create_task(host.aio.wait(50, "late")) for _ in range(200)]
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        try:
            await asyncio.wait_for(host.aio.hang(), 0.01)
        except asyncio.TimeoutError:
            return [await host.echo(1), host.echo(2), all(task.cancelled() for task in tasks)]
        """
      When I execute the inline tool
      Then the call returns [1, 2, true]

    Scenario Outline: Gathering plain calls earns a hint: <code>
      When I run the python tool `import asyncio; <code>`
      Then the result has { error: { code: exception, hint: "…host.aio.…" } }

      Examples:
        | code                                             |
        | await asyncio.gather(host.echo(1), host.echo(2)) |
        | await asyncio.gather(host.echo({}))              |
        | list(asyncio.as_completed([host.echo({})]))      |
        | await asyncio.wait([host.echo("a")])             |

    Scenario: A function may be named aio
      Given the call has the host function aio
      When I run the python tool `return [host.aio(1), await host.aio(2), await host.aio.aio(3)]`
      Then the call returns [aio 1, aio 2, aio 3]

  Rule: Bytes pass both ways, and nothing else is taken for them

    Scenario Outline: Bytes in <language>: <code>
      When I run the <language> tool `<code>`
      Then the call returns <value>

      Examples:
        | language   | code                                                                                             | value                                                                            |
        | python     | return host.describe(b"a", [bytearray(b"b")], k={1: memoryview(b"cxd")[::2]})                    | "[ Uint8Array(1) [ 97 ], [ Uint8Array(1) [ 98 ] ], { k: { '1': Uint8Array(2) [ 99, 100 ] } } ]" |
        | python     | v = [b"", "YQ==", {"__proto__": b"a", "bytes": [[0]]}, *[[bytes(999)]] * 3]; return host.echo(v) == v | true                                                                        |
        | python     | return [repr(host.echo(b"a")), host.buffer()]                                                    | ["b'a'", { type: Buffer, data: [1] }]                                            |
        | javascript | return [...await host.echo(Buffer.from('ab'))]                                                   | [97, 98]                                                                         |
        | javascript | return host.describe({ a: [Uint8Array.of(1, 2).subarray(1)] }, Uint16Array.of(3), 'YQ==')        | "[ { a: [ Uint8Array(1) [ 2 ] ] }, [ 3 ], 'YQ==' ]"                              |
        | javascript | const [a] = await host.echo([Uint8Array.of(7)]); return [a.constructor.name, a.buffer.byteLength, a] | [Uint8Array, 1, [7]]                                                         |

    Scenario Outline: What cannot pass says why: <code>
      When I run the <language> tool `<code>`
      Then the call fails with "<error>" and says "<words>"

      Examples:
        | language   | code                              | error          | words                  |
        | python     | host.echo(bytes(13 << 20))        | exception      | over the limit         |
        | python     | host.echo({b"key": 1})            | exception      | has no JSON form       |
        | python     | return host.echo(b"a")            | invalid-output | has no JSON form       |

    Scenario: A path that leads to no text of the call's own is refused
      Given a python tool:
        """
        import json, os
        errors = set()
        for paths in ([[0, "__proto__", "x"]], [[0, "constructor", "name"]], [[0]], [[1], [1]], [[]], [7], [[[1]]]):
            call = dict(type="call", id=1, name="echo", args=[{}, "YQ=="], bytes=paths)
            os.write(4, json.dumps(call).encode() + b"\n")
            errors.add(json.loads(os.read(3, 999))["error"])
        return errors
        """
      When I execute the inline tool
      Then the call returns ["The message names bytes that it does not hold."]

  Rule: A function can stop the call's clock

    Scenario: The clock stands until the last of overlapping waits has settled
      Given the call has { limits: { timeoutMs: 400 } }
      When I run the javascript tool `return Promise.all([host.decline(10).catch((error) => error.message), host.approve(600)])`
      Then the call returns ["no", "yes"]

    Scenario: The other limits and the signal hold meanwhile
      Given the call has { limits: { maxProcesses: 2 } }
      When I run the javascript tool `const asked = host.approve(null); await host.echo(1); for (const n of [1, 2, 3]) require('child_process').spawn('sleep', ['600']); await asked`
      Then the result has { error: { limit: maxProcesses } }
      Given the next call is cancelled when it prints
      When I run the javascript tool `const asked = host.approve(null); console.log(await host.echo(1)); await asked`
      Then the call fails with "cancelled"

    Scenario: A function in place of a promise
      When I run the python tool `host.misuse()`
      Then the call fails with "exception" and says "withoutClock takes a promise"
