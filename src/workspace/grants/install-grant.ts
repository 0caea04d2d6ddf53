import { z } from 'zod';
import { PACKAGE_GLOB } from '../../tool/dependencies.js';

/** Which packages a context's tools may ask for, and where packages come from. */
export type InstallGrant = z.output<typeof installSchema>;

const nameGlob = z.string().regex(PACKAGE_GLOB, 'must be a name such as "tabulate" or "@scope/*", with no version');

export const installSchema = z
  .strictObject({
    allow: z.union([z.literal(true), z.array(nameGlob)], { error: 'expected true, or a list of names' }).default([]),
    pythonIndex: z.url({ protocol: /^(https?|file)$/, error: 'must be an https:, http: or file: URL' }).optional(),
    npmRegistry: z.url({ protocol: /^https?$/, error: 'must be an https: or http: URL' }).optional(),
    onProgress: z.custom<(text: string) => void>((value) => typeof value === 'function').optional(),
  })
  .prefault({});
