import { folderOf, groupBy, seenFrom } from '../project/conventions.js';
import { findManifest } from '../project/discover.js';
import { BASE, SELF } from '../run/orders.js';
import { listLayer, locateCopy, locateLayer } from '../run/scratch-copy.js';
import { findGo } from '../run/toolchains.js';
import { readGoReport } from './go-report.js';
import { loadNodeFiles, type Planner, type Step } from './runner.js';

/** One step for each module. They share a build cache, which starts empty. */
export const planGo: Planner = async ({ project, files, layers }) => {
  const go = await findGo(project.tree.root);
  if (!go) return { obstacle: 'No toolchain: "go" is not on PATH. Install Go ("apt-get install golang-go").' };
  // A module cache keeps its downloads in a proxy's layout, which unlike the cache itself can be read-only and many.
  const proxies = layers.flatMap((layer) =>
    ['cache/download', 'pkg/mod/cache/download']
      .filter((path) => listLayer(project, layer, path).length > 0)
      .map((path) => `file://${locateLayer(layer, path).replace(/[%,|?# ]/g, encodeURIComponent)}`),
  );
  const steps: Step[] = [];
  for (const [manifest, paths] of groupBy(files, (file) => findManifest(project, file, 'go.mod') ?? '')) {
    const folder = folderOf(manifest);
    const packages = [...new Set(paths.map((path) => folderOf(seenFrom(folder, path))))];
    const module = /^\s*module\s+"?([^\s"]+)/m.exec(manifest && (await project.read(manifest)))?.[1];
    steps.push({
      runner: 'go test',
      folder,
      command: {
        cwd: locateCopy(project, folder),
        argv: [SELF, `${BASE}/go-test.cjs`, go.program, ...packages.map((path) => `./${path}`)],
        env: {
          GOROOT: folderOf(folderOf(go.program)),
          GOPATH: [`${BASE}/go`, ...layers.map((layer) => locateLayer(layer))].join(':'),
          GOCACHE: `${BASE}/go-cache`,
          GOPROXY: [...proxies, 'off'].join(','),
          GOFLAGS: '-modcacherw -buildvcs=false',
          GOSUMDB: 'off',
          GOTOOLCHAIN: 'local',
          GO111MODULE: manifest ? 'on' : 'off',
        },
        searchPaths: { PATH: [folderOf(go.program)] },
        reportOn: 'stdout',
      },
      read: (transcript) => readGoReport(transcript, folder, module),
    });
  }
  return { ...(await loadNodeFiles()), readPaths: go.readPaths, steps };
};
