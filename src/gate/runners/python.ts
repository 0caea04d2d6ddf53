import {
  folderOf,
  foldersAbove,
  groupBy,
  hasTestName,
  isTestFile,
  isUnder,
  seenFrom,
  within,
} from '../project/conventions.js';
import { findManifest } from '../project/discover.js';
import type { Project } from '../project/project.js';
import { BASE, SELF } from '../run/orders.js';
import { listLayer, locateCopy, locateLayer } from '../run/scratch-copy.js';
import { readEvents, type TestEvent } from './read-events.js';
import type { Job, Request, Step } from './runner.js';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini'];
const DECLARATIONS =
  /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|environment\.ya?ml|(.*[/_-])?requirements.*\.(txt|in))$/;
const PYTEST_FILES = /(^|\/)(\.?pytest\.(ini|toml)|conftest\.py|_pytest\/__init__\.py)$/;
/** To unittest, any class with a base may inherit tests, and a bare `assert` fails as the file loads. */
const SIGNS_OF_TESTS = {
  pytest: /^[ \t]*((async )?def (test|runTest)|class .*Test)|^assert\b/m,
  unittest: /^[ \t]*((async )?def (test|runTest|load_tests)|class (.*Test|\w+\())|^assert\b/m,
};

/** Each folder with a manifest is a project of its own, with its own runner and imports. */
export async function planPython(request: Request): Promise<Job> {
  const { project, layers, isSelection } = request;
  const { GATE_PYTHON } = await import('../../generated/gate-python.js');
  const { 'driver.py': code, ...files } = GATE_PYTHON;
  const groups = groupBy(request.files, (file) => folderOf(findManifest(project, file, ...MANIFESTS) ?? ''));
  const isInLayer = layers.some((layer) => listLayer(project, layer).includes('_pytest'));
  const steps: Step[] = [];
  for (const [folder, paths] of groups) {
    const runner = isInLayer || (await usesPytest(project, folder)) ? 'pytest' : 'unittest';
    const tests = [];
    for (const path of paths) if (!(await isHelper(project, path, runner))) tests.push(path);
    // Given no file, pytest would run the whole suite.
    if (isSelection && tests.length === 0) continue;
    const hasSourceFolder = project.has(folder, 'src') && !project.has(folder, 'src/__init__.py');
    const others = [...project.listForeign(folder), ...[...groups.keys()].filter((other) => other !== folder)];
    const orders = `orders-${steps.length}.json`;
    files[orders] = JSON.stringify({
      runner,
      isSelection,
      files: tests.map((path) => seenFrom(folder, path)),
      importDirs: hasSourceFolder ? ['.', 'src'] : ['.'],
      ignored: others.filter((path) => isUnder(path, folder)).map((path) => seenFrom(folder, path)),
    });
    steps.push({
      runner,
      folder,
      command: {
        cwd: locateCopy(project, folder),
        argv: [SELF, `${BASE}/gate_main.py`, `${BASE}/${orders}`],
        env: {},
        searchPaths: { PYTHONPATH: layers.map((layer) => locateLayer(layer)) },
        reportOn: 'descriptor',
      },
      read: (transcript) => {
        const { results, events } = readEvents(transcript, folder);
        return { results, obstacles: events.flatMap((event) => describeObstacle(event, folder)) };
      },
    });
  }
  return { driver: { language: 'python', code }, files, steps };
}

/** A file that only lies under `tests/` is often a script, which does its work when it is imported. */
async function isHelper(project: Project, path: string, runner: keyof typeof SIGNS_OF_TESTS): Promise<boolean> {
  if (hasTestName(path) || !isTestFile(path)) return false;
  const text = await project.read(path);
  return text === '' ? project.find(path)?.size === 0 : !SIGNS_OF_TESTS[runner].test(text);
}

async function usesPytest(project: Project, folder: string): Promise<boolean> {
  const above = foldersAbove(within(folder, 'file'));
  for (const path of project.files) {
    const isNear = above.includes(folderOf(path));
    if (PYTEST_FILES.test(path) && (isNear || isUnder(path, folder))) return true;
    const name = seenFrom(isNear ? folderOf(path) : folder, path);
    if ((isNear || isUnder(path, folder)) && DECLARATIONS.test(name) && declaresPytest(await project.read(path)))
      return true;
  }
  return project.listForeign(folder).some((path) => holdsPytest(project, path));
}

function declaresPytest(text: string): boolean {
  const entry = /(^[ \t]*(- )?|["'[]|[.:=,] *)pytest(?![ \t]+[a-z]+[ \t]+[a-z])\b/im;
  return entry.test(text.replace(/(^|\s)#.*/g, ''));
}

/** A virtualenv inside the project. */
function holdsPytest(project: Project, folder: string): boolean {
  const lib = within(folder, 'lib');
  const versions = project.find(lib)?.type === 'directory' ? project.tree.list(lib) : [];
  return versions.some((version) => project.has(lib, `${version}/site-packages/_pytest`));
}

function describeObstacle(event: TestEvent, folder: string): string[] {
  if (event.event === 'no-runner') {
    const cure =
      "Install it for the context's Python, choose another in interpreters.python, or add a layer that has it.";
    return [`No toolchain: the project uses pytest, which is not installed. ${cure}`];
  }
  if (event.event !== 'unrun') return [];
  const names = event.names.slice(0, 5).join(', ');
  const cure = 'Declare pytest in requirements.txt or pyproject.toml, or move them into a unittest.TestCase.';
  return [`unittest did not run ${names} in ${within(folder, event.file)}, which are written for pytest. ${cure}`];
}
