// `paths` stays unset, so that a path on the command line runs alone. The steps use the built package.
export default {
  loader: ['ts-node/esm'],
  import: ['step-definitions/**/*.ts'],
  format: ['progress'],
};
