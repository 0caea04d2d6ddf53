import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { callable } from '../../base/parse-options.js';
import { type HostEntry, isDenied, isListed, listPorts, parseEntry } from './hosts.js';

/** What a context's tools may reach through the proxy. */
export interface ProxyGrant {
  /** Absent where the network is open, and the proxy is there only for the secrets. */
  list?: HostList;
  secrets: Secret[];
}

export interface HostList {
  allow: HostEntry[];
  deny: HostEntry[];
  lookup?: (hostname: string) => Promise<string[]>;
}

export interface Secret {
  value: string;
  standIn: string;
  hosts: HostEntry[];
}

const ENTRY_FORMS = 'write "api.example.com", "*.example.com" or "127.0.0.1:3000", with no scheme or path';

const entry = z.string().transform((text, context) => {
  const parsed = parseEntry(text);
  if (!parsed) context.addIssue(`${JSON.stringify(text.slice(0, 100))} is no host: ${ENTRY_FORMS}`);
  return parsed ?? z.NEVER;
});

const listSchema = z.strictObject(
  {
    allow: z.array(entry),
    deny: z.array(entry).default([]),
    lookup: callable<HostList['lookup']>().optional(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'expected a boolean, or { allow: [hosts] }' : undefined) },
);

/** A union would hide which entry is wrong. */
export const networkSchema = z
  .unknown()
  .default(false)
  .transform((given, context): boolean | HostList => {
    if (typeof given === 'boolean') return given;
    const { data, error } = listSchema.safeParse(given);
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
    return data ?? z.NEVER;
  });

export const secretsSchema = z
  .record(
    z.string(),
    z.strictObject({
      value: z
        .string({ error: 'must be a string; is its variable set?' })
        .min(1, 'must not be empty')
        .max(16_384)
        .regex(/^\P{Cc}*$/u, 'must hold no line break or other control character; trim it'),
      hosts: z.array(entry, { error: 'must list the hosts that may get the value' }).min(1, 'must name a host'),
    }),
  )
  .default({});

interface NetworkOptions {
  network: boolean | HostList;
  secrets: z.output<typeof secretsSchema>;
  env: Record<string, string>;
}

/** What is wrong between the options, each of which is right by itself. */
export function checkSecrets({ network, secrets, env }: NetworkOptions, context: z.RefinementCtx): void {
  for (const [name, { hosts }] of Object.entries(secrets)) {
    const refuse = (message: string, ...more: PropertyKey[]): void =>
      context.addIssue({ code: 'custom', path: ['secrets', name, ...more], message });
    if (!/^[A-Za-z_]\w*$/.test(name)) refuse("must be a variable's name, such as API_KEY");
    if (Object.hasOwn(env, name)) refuse('is in env too, where a tool would see it; take it out of env');
    for (const [index, each] of hosts.entries())
      if (!isAllowed(network, each))
        refuse(`"${each.host}" is not allowed by network; add it to network.allow, with the same port`, 'hosts', index);
  }
}

/** `network` says whether tools have one at all, and `env` gains the stand-ins. */
export function grantNetwork({ network, secrets: given, env }: NetworkOptions): {
  network: boolean;
  proxy?: ProxyGrant;
  env: Record<string, string>;
} {
  // Only characters that no encoding changes, so that it is found again in a query.
  const named = Object.entries(given).map(
    ([name, secret]) => [name, { ...secret, standIn: `stand-in-${randomBytes(20).toString('hex')}` }] as const,
  );
  const secrets = named.map(([, secret]) => secret);
  const list = typeof network === 'object' ? network : undefined;
  return {
    network: network !== false,
    proxy: list || secrets.length > 0 ? { list, secrets } : undefined,
    env: { ...env, ...Object.fromEntries(named.map(([name, { standIn }]) => [name, standIn])) },
  };
}

function isAllowed(network: boolean | HostList, wanted: HostEntry): boolean {
  if (typeof network === 'boolean') return network;
  const endpoints = listPorts(wanted).map((port) => ({ host: wanted.host, port }));
  return endpoints.some((each) => isListed(network.allow, each) && !isDenied(network.deny, each));
}
