import { z } from 'zod';
import { parseOptions } from '../../base/parse-options.js';
import { dependenciesSchema } from '../../tool/dependencies.js';
import { installSchema } from './install-grant.js';
import { checkSecrets, networkSchema, secretsSchema } from './network-grant.js';

/** The options of a context that say what its tools get from outside the machine. */
export const REACH_FIELDS = {
  network: networkSchema,
  secrets: secretsSchema,
  dependencies: dependenciesSchema.default({}),
  install: installSchema,
};

/** For a part that takes them now, and opens its contexts later. */
export function checkReach(options: unknown, owner: string): void {
  const schema = z
    .strictObject(REACH_FIELDS)
    .transform((reach, context) => checkSecrets({ ...reach, env: {} }, context));
  parseOptions(schema, options, owner);
}
