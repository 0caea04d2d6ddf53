export type NodeRunner = 'vitest' | 'jest' | 'mocha' | 'node --test';

/** What one command of a package's scripts asks of its runner. The script itself is never run. */
export interface TestScript {
  /** The options that say how to load the tests, which the gate passes on. */
  kept: string[][];
  /** The options that say where the tests are. */
  finding: string[][];
  /** The files, folders and globs that it names. */
  places: string[];
  /** The options and variables that could change a result, and that the gate does not pass on. */
  dropped: string[];
}

/** A name that ends in "=" takes a value. `idle` options change only what is printed, or what the gate settles itself. */
const OPTIONS: Record<NodeRunner, Record<'kept' | 'finding' | 'idle', string>> = {
  'node --test': {
    kept: `--require= -r= --import= --env-file= --env-file-if-exists= --conditions= -C= --expose-gc
      --experimental-vm-modules --experimental-test-module-mocks --experimental-test-snapshots --experimental-sqlite`,
    finding: '',
    idle: `--test --test-reporter= --test-reporter-destination= --test-concurrency= --experimental-test-coverage --watch
      --no-warnings --enable-source-maps --experimental-strip-types --experimental-transform-types`,
  },
  mocha: {
    kept: `--ui= -u= --require= -r= --file= --timeout= -t= --no-timeouts --retries= --config= --no-config --delay
      --check-leaks --global= --globals= --sort -S`,
    finding: '--recursive --spec= --extension= --ignore= --exclude=',
    idle: `--reporter= -R= --reporter-option= --reporter-options= -O= --slow= -s= --bail -b --exit --color --colors -c
      --no-color --no-colors -C --full-trace --parallel -p --jobs= -j= --watch -w --forbid-only`,
  },
  jest: {
    kept: '--config= -c= --env= --testEnvironment= --testTimeout= --rootDir= --preset=',
    finding: '',
    idle: `--coverage --no-coverage --verbose --silent --ci --runInBand -i --maxWorkers= -w= --bail --forceExit --colors
      --passWithNoTests --watch --watchAll --no-cache --detectOpenHandles --reporters=`,
  },
  vitest: {
    kept: '--config= -c= --environment= --globals --dom --mode= --testTimeout= --hookTimeout= --retry=',
    finding: '',
    idle: '--run --coverage --reporter= --silent --bail= --passWithNoTests --watch --no-watch --color',
  },
};
/** The gate strips types by itself, so these need not be installed. */
const TYPE_LOADER = /^(tsx|ts-node|@swc-node|esbuild-register)(\/|$)/;

export function readTestScript(command: string[], runner: NodeRunner): TestScript {
  const at = findProgram(command, runner);
  const [before, words] = at < 0 ? [[], []] : [command.slice(0, at), command.slice(at + 1)];
  const dropped = before.filter(
    (word) => /^\w+=/.test(word) && !/^(CI=|NODE_OPTIONS=--experimental-vm-modules$)/.test(word),
  );
  const found: TestScript = { kept: [], finding: [], places: [], dropped };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!word.startsWith('-')) {
      found.places.push(word);
      continue;
    }
    const [, name = word, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const lists = (kind: keyof (typeof OPTIONS)[NodeRunner], entry: string): boolean =>
      OPTIONS[runner][kind].split(/\s+/).includes(entry);
    const kind = (['kept', 'finding', 'idle'] as const).find((each) => lists(each, name) || lists(each, `${name}=`));
    // What follows an unknown option is taken for its value, lest a folder of source be run as tests.
    const takesNext = kind ? lists(kind, `${name}=`) : words[0]?.startsWith('-') === false;
    const value = attached ?? (takesNext ? words.shift() : undefined);
    const option = value === undefined ? [name] : [name, value];
    if (!kind || (runner === 'node --test' && TYPE_LOADER.test(value ?? ''))) dropped.push(option.join(' '));
    else if (kind !== 'idle') found[kind].push(option);
  }
  return found;
}

/** Where a command starts the runner, or -1. */
export function findProgram(command: string[], runner: NodeRunner): number {
  const program = new RegExp(runner === 'node --test' ? '(^|/)(node|tsx)$' : `(^|[/_])${runner}(\\.m?js)?$`);
  return command.findIndex((word) => program.test(word));
}
