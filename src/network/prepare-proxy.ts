import fs from 'node:fs';
import { resolve } from 'node:path';
import { rootCertificates } from 'node:tls';
import { MIB } from '../base/limits.js';
import type { CellSpec } from '../cell/cell-spec.js';
import type { CellProxy } from '../cell/job/job.js';
import { TRUST_VARIABLES } from '../cell/proxy-variables.js';
import { NODE_PROXY } from '../generated/node-proxy.js';
import type { RuntimeFolder } from '../sandbox/runtime-folder.js';
import { keyOf } from '../state/state-folder.js';
import type { ProxyGrant } from '../workspace/grants/network-grant.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';
import { HostProxy } from './proxy.js';

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
const MAX_BUNDLE_BYTES = 4 * MIB;

export interface ProxyPlan {
  proxy: NonNullable<CellSpec['proxy']>;
  openProxy: () => CellProxy;
}

/** Puts what a cell needs to use the proxy into the runtime folder. */
export async function prepareProxy(
  grant: ProxyGrant,
  { env, sandboxDir }: WorkspaceSettings,
  runtime: RuntimeFolder,
): Promise<ProxyPlan> {
  runtime.install(NODE_PROXY);
  if (grant.secrets.length === 0) return { proxy: {}, openProxy: () => new HostProxy(grant) };

  const authority = await runtime.once('authority', async () => new (await import('./authority.js')).Authority());
  // Our files take the place of those that the context's variables name, so they have to hold what those do.
  const named = [...TRUST_VARIABLES, 'NODE_EXTRA_CA_CERTS'].flatMap((name) => env[name] ?? []);
  const extra = [...new Set(named)].flatMap((file) => readCertificates(resolve(sandboxDir, file)));
  const added = [authority.certificate, ...extra].join('\n');
  const trust = `trust/${keyOf(added)}`;
  if (!runtime.knows(`${trust}/all.pem`)) {
    const system = SYSTEM_BUNDLES.map(readCertificates).find((each) => each.length > 0) ?? rootCertificates;
    runtime.install({ [`${trust}/added.pem`]: added, [`${trust}/all.pem`]: [added, ...system, ''].join('\n') });
  }
  return { proxy: { trust }, openProxy: () => new HostProxy(grant, authority) };
}

/** Only certificates, since a tool reads the result and the file may hold a key too. */
function readCertificates(file: string): string[] {
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  if (!stats?.isFile() || stats.size > MAX_BUNDLE_BYTES) return [];
  return fs.readFileSync(file, 'latin1').match(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g) ?? [];
}
