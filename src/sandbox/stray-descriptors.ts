import { listIds, readProc } from './processes.js';

const O_CLOEXEC = 0o2000000;
/** In a host with more descriptors than this, a number that was harmless once is not looked at again. */
const MAX_RECHECKED = 256;

let harmless = new Set<number>();

/**
 * The host's descriptors, from `first` on, that a new process would inherit. Node opens none like that, but whoever
 * started the host may have, and so may a native addon. On macOS, libuv closes them all.
 */
export function listStrayDescriptors(first: number): number[] {
  if (process.platform !== 'linux') return [];
  const open = listIds('/proc/self/fd').filter((fd) => fd >= first);
  const isHarmless = (fd: number): boolean => {
    if (open.length > MAX_RECHECKED && harmless.has(fd)) return true;
    const flags = /^flags:\s*(\d+)/m.exec(readProc(`/proc/self/fdinfo/${fd}`) ?? '')?.[1];
    return flags === undefined || (parseInt(flags, 8) & O_CLOEXEC) !== 0;
  };
  harmless = new Set(open.filter(isHarmless));
  return open.filter((fd) => !harmless.has(fd));
}
