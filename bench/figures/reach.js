import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { compare, expectSuccess, race, summarize } from '../measure.js';

const PYTHON = { code: 'print("hi")' };
const DOWNLOAD_BYTES = 2 ** 30;

// Each request has a connection of its own. With `tunnel` it asks for one as an HTTPS client does.
const CLIENT = {
  code: `
import base64, http.client, os, time, urllib.parse
port, size, count, way = input_data
proxy = urllib.parse.urlsplit(os.environ.get("HTTP_PROXY", ""))
login = {"Proxy-Authorization": "Basic " + base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()}
times, room = [], bytearray(1 << 20)
for _ in range(count):
    start = time.perf_counter()
    line = http.client.HTTPConnection("127.0.0.1", port if way == "direct" else proxy.port)
    if way == "tunnel": line.set_tunnel("127.0.0.1", port, login)
    line.request("GET", f"http://127.0.0.1:{port}/{size}" if way == "plain" else f"/{size}", headers=login)
    answer = line.getresponse()
    assert sum(iter(lambda: answer.readinto(room), 0)) == size
    line.close()
    times.append(1000 * (time.perf_counter() - start))
return times`,
};

export async function allowList({ createExecutor, openContext, rounds }) {
  const contexts = [await openContext('listed', { network: { allow: ['example.com'] } }), await openContext('closed')];
  return compareCalls(
    'call with an allow-list, over one without',
    contexts.map((context) => ({ context, executor: createExecutor() })),
    PYTHON,
    rounds,
  );
}

export async function proxy({ createExecutor, openContext, rounds }) {
  const server = execa(process.execPath, [new URL('../server.js', import.meta.url).pathname]);
  try {
    const port = Number(String((await once(server.stdout, 'data'))[0]));
    const executor = createExecutor();
    const open = await openContext('open', { network: true });
    const listed = await openContext('listed', { network: { allow: [`127.0.0.1:${port}`] } });
    let mostBytes = 0;
    const time = async (size, count, turns) => {
      const times = { direct: [], plain: [], tunnel: [] };
      for (let turn = 0; turn < turns; turn++) {
        for (const way of Object.keys(times)) {
          const calling = executor.execute(CLIENT, way === 'direct' ? open : listed, {
            input: [port, size, count, way],
          });
          times[way].push(...(await expectSuccess(calling)).value);
        }
      }
      return Object.fromEntries(Object.entries(times).map(([way, each]) => [way, summarize(each)]));
    };
    const small = await time(2, 50, rounds / 4);
    const before = process.memoryUsage.rss();
    const sampler = setInterval(() => (mostBytes = Math.max(mostBytes, process.memoryUsage.rss())), 10);
    const large = await time(DOWNLOAD_BYTES, 1, rounds / 8).finally(() => clearInterval(sampler));
    return [
      ...['plain', 'tunnel'].flatMap((way) => [
        {
          ...compare(`ms that the proxy adds to a request (${way})`, small[way], small.direct, { most: 3 }),
          value: small[way].median - small.direct.median,
        },
        compare(`rate of a download of 1 GiB (${way}), over the direct one`, large.direct, large[way], { least: 0.5 }),
      ]),
      { figure: "the host's growth meanwhile", value: (mostBytes - before) / 2 ** 20, unit: 'MiB', detail: '' },
    ];
  } finally {
    server.stdin.end();
    await server;
  }
}

/** `tabulate` comes from the index that the host's pip uses. */
export async function packages({ python, folder, isolation, createExecutor, openContext, rounds }) {
  const venv = join(folder, `venv-${isolation}`);
  await execa(python, ['-m', 'venv', '--system-site-packages', venv]);
  await execa(`${venv}/bin/pip`, ['install', '--ignore-installed', '--no-deps', 'tabulate']);
  const contexts = [
    await openContext('cached', { dependencies: { python: ['tabulate>=0.9'] } }),
    await openContext('by-hand', { interpreters: { python: `${venv}/bin/python` } }),
  ];
  const sides = contexts.map((context) => ({ context, executor: createExecutor() }));
  const figure = 'call with cached packages, over one on a virtualenv';
  return [
    ...(await compareCalls(figure, sides, PYTHON, rounds)),
    ...(await compareCalls('the same with `import tabulate`', sides, { code: 'import tabulate' }, rounds)),
  ];
}

async function compareCalls(figure, [over, under], tool, rounds) {
  const call = ({ executor, context }) => expectSuccess(executor.execute(tool, context));
  const warm = (side) => ({ before: () => side.executor.warm(side.context, tool), run: () => call(side) });
  const repeat = (side) => async () => {
    for (let count = 0; count < 20; count++) await call(side);
  };
  const one = await race({ over: warm(over), under: warm(under) }, rounds);
  const many = await race({ over: repeat(over), under: repeat(under) }, rounds / 4);
  return [
    compare(figure, one.over, one.under, { most: 1.2 }),
    compare('twenty of those back to back', many.over, many.under, { most: 1.2 }),
  ];
}
