import type { Mount } from '../mount-plan.js';

/** bwrap's options for a cell's whole file system. `devices` are the options for its devices. */
export function spellMounts(plan: Mount[], devices: string[]): string[] {
  const sealed = plan.filter(({ kind }) => kind === 'empty').map(({ at }) => at);
  return [
    ...['--proc', '/proc', '--dev', '/dev', ...devices],
    ...plan.flatMap((mount) => [...spell(mount), mount.at]),
    ...[...sealed, '/proc', '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
  ];
}

function spell(mount: Mount): string[] {
  switch (mount.kind) {
    case 'read':
      return [mount.isOptional ? '--ro-bind-try' : '--ro-bind', mount.source];
    case 'write':
      return ['--bind', mount.source];
    case 'link':
      return ['--symlink', mount.target];
    case 'empty':
      return ['--tmpfs'];
    case 'overlay':
      return [
        ...mount.lowers.flatMap((lower) => ['--overlay-src', lower]),
        ...(mount.upper ? ['--overlay', mount.upper.folder, mount.upper.work] : ['--ro-overlay']),
      ];
  }
}
