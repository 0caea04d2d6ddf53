import { folderOf } from '../project/conventions.js';
import { BASE } from '../run/orders.js';
import { listLayer, locateCopy, locateLayer } from '../run/scratch-copy.js';
import { findCargo } from '../run/toolchains.js';
import { readCargoReport } from './cargo-report.js';
import { loadNodeFiles, type Planner, type Step } from './runner.js';

/** A relative folder starts above the one that holds the settings. */
const VENDORED = '[source.crates-io]\nreplace-with = "layers"\n[source.layers]\ndirectory = "crates"\n';

/** One step for each crate. They share a build folder, which starts empty. */
export const planRust: Planner = async ({ project, files, layers }) => {
  const cargo = await findCargo(project.tree.root);
  if (!cargo)
    return { obstacle: 'No toolchain: "cargo" or "rustc" is not on PATH. Install Rust ("apt-get install cargo").' };
  const crates = new Map(
    layers
      .toReversed()
      .flatMap((layer) => listLayer(project, layer).map((name) => [`crates/${name}`, locateLayer(layer, name)])),
  );
  const steps: Step[] = [];
  for (const manifest of files) {
    const text = await project.read(manifest);
    // A workspace that is no crate itself would run its members a second time.
    if (/^\s*\[workspace\b/m.test(text) && !/^\s*\[package\b/m.test(text)) continue;
    steps.push({
      runner: 'cargo test',
      folder: folderOf(manifest),
      command: {
        cwd: locateCopy(project, folderOf(manifest)),
        argv: [cargo.program, 'test', '--offline', '--no-fail-fast', '--jobs=2', '--color=never'],
        env: {
          CARGO_HOME: `${BASE}/cargo`,
          CARGO_TARGET_DIR: `${BASE}/target`,
          CARGO_INCREMENTAL: '0',
          CARGO_PROFILE_DEV_DEBUG: 'false',
          CARGO_PROFILE_TEST_DEBUG: 'false',
          RUST_TEST_THREADS: '1',
        },
        searchPaths: { PATH: [folderOf(cargo.program)] },
        reportOn: 'both',
      },
      read: (transcript) => readCargoReport(transcript, manifest),
    });
  }
  return {
    driver: (await loadNodeFiles()).driver,
    folders: ['cargo', 'crates'],
    files: { 'cargo/config.toml': layers.length > 0 ? VENDORED : '' },
    links: [...crates],
    readPaths: cargo.readPaths,
    steps,
  };
};
