import { DiskTree } from '../files/disk-tree.js';
import { isDirectory } from '../files/entry.js';
import { childOf } from '../files/paths.js';

// Of /etc a tool sees only what programs need and what holds no credential, since a root host's tool reads root's files
// even without capabilities. That rules out pip.conf, npmrc, gitconfig, wgetrc and Maven's settings.xml.
const SETTINGS = [
  ...['alternatives', 'ld.so.cache', 'passwd', 'group', 'nsswitch.conf', 'hosts', 'localtime', 'os-release'],
  ...['ssl/certs', 'ssl/cert.pem', 'pki/tls/certs', 'pki/ca-trust/extracted', 'ca-certificates/extracted'],
  ...['ssl/openssl.cnf', 'pki/tls/openssl.cnf', 'crypto-policies', 'fonts', 'matplotlibrc', 'mime.types', 'timezone'],
  ...['debian_version', 'lsb-release', 'services', 'protocols', 'magic', 'maven/m2.conf'],
  // Chromium's script stops unless that folder holds something. Its other files may hold API keys.
  'chromium.d/README',
];
const NETWORK_SETTINGS = ['resolv.conf', 'gai.conf'];
/** Parts of an installation that its package keeps in /etc. A JDK's may hold a password, in a file of mode 600. */
const PACKAGE_FOLDERS = /^(java|java-\d+-openjdk|ImageMagick-\d+)$/;
const KEEP_MS = 10_000;

let packageParts: { names: string[]; foundAt: number } | undefined;

/** The paths under /etc that every tool may read. They need not exist. */
export function listSystemSettings(network: boolean): string[] {
  if (!packageParts || performance.now() - packageParts.foundAt > KEEP_MS) {
    const etc = new DiskTree('/etc', false);
    const folders = etc.list('').filter((name) => PACKAGE_FOLDERS.test(name));
    packageParts = { names: folders.flatMap((name) => listPublic(etc, name)), foundAt: performance.now() };
  }
  return [...SETTINGS, ...packageParts.names, ...(network ? NETWORK_SETTINGS : [])].map((name) => `/etc/${name}`);
}

/** The fewest paths that cover what every user may read at `path`, and nothing else. A link is never one of them. */
function listPublic(etc: DiskTree, path: string): string[] {
  const entry = etc.stat(path);
  if (!isDirectory(entry)) return entry?.type === 'file' && entry.mode & 0o004 ? [path] : [];
  if (((entry?.mode ?? 0) & 0o005) !== 0o005) return [];
  const children = etc.list(path).map((name) => childOf(path, name));
  const parts = children.flatMap((child) => listPublic(etc, child));
  return children.every((child) => parts.includes(child) || etc.stat(child)?.type === 'symlink') ? [path] : parts;
}
