import type * as Diff from 'diff';

/** Loaded on first need. A failed `import()` would fail for good, though the cause was a passing lack of descriptors. */
function loadDiff(): typeof Diff {
  return require('diff') as typeof Diff;
}

export = loadDiff;
