// What `packages.ts` does for `import`. Node runs these on a thread of their own.
import fs from 'node:fs';
import { type InitializeHook, isBuiltin, type ResolveHook } from 'node:module';
import { pathToFileURL } from 'node:url';

let folder = '';

export const initialize: InitializeHook<string> = (given) => void (folder = given);

export const resolve: ResolveHook = async (specifier, context, next) => {
  const name = /^(@[^/]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
  const isOurs = name && !isBuiltin(specifier) && fs.existsSync(`${folder}/node_modules/${name}`);
  if (!isOurs) return next(specifier, context);
  const ours = { ...context, parentURL: pathToFileURL(`${folder}/package.json`).href };
  if (!context.parentURL?.includes('/node_modules/')) return next(specifier, ours);
  try {
    return await next(specifier, context);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    return next(specifier, ours);
  }
};
