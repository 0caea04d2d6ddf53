import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import { createPace } from '../../files/pace.js';
import { listIds, readProc } from '../../sandbox/processes.js';

/**
 * Exact only above `aboveBytes`: a figure up to that may be too high. `sharedBytes` is the shared memory that the
 * processes hold, whether they have its pages mapped or not.
 */
export async function measureMemory(processes: string[], sharedBytes: number, aboveBytes: number): Promise<number> {
  const pace = createPace();
  const addUp = async (measure: (folder: string) => Usage): Promise<number> => {
    const sum = { all: 0, shared: 0 };
    for (const folder of processes) {
      const { all, shared } = measure(folder);
      await pace();
      sum.all += all;
      sum.shared += shared;
    }
    return sum.all - sum.shared + Math.max(sum.shared, sharedBytes);
  };
  // Summed RSS counts a shared page once for each process. PSS does not, but costs more to read, and can be hidden.
  const resident = (folder: string): Usage => read(`${findLiveThread(folder)}/status`, 'VmRSS', 'RssShmem');
  const proportional = (folder: string): Usage => {
    const usage = read(`${findLiveThread(folder)}/smaps_rollup`, 'Pss', 'Pss_Shmem');
    return usage.all > 0 ? usage : resident(folder);
  };
  const roughBytes = await addUp(resident);
  return roughBytes > aboveBytes ? addUp(proportional) : roughBytes;
}

/** A process whose first thread has ended shows its memory and its files only under the others. */
export function findLiveThread(folder: string): string {
  if (isLive(folder)) return folder;
  const threads = listIds(`${folder}/task`).map((id) => `${folder}/task/${id}`);
  return threads.find(isLive) ?? folder;
}

/** A field that /proc gives in kB. */
export function readSize(text: string, field: string): number {
  return 1024 * Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0);
}

interface Usage {
  all: number;
  shared: number;
}

function read(file: string, all: string, shared: string): Usage {
  const text = readProc(file) ?? '';
  return { all: readSize(text, all), shared: readSize(text, shared) };
}

/** A program that may be run but not read gets this many samples, which is enough for a brief one. */
export const MAX_HIDINGS = 5;

/** A process that runs a program which it may not read shows its files and mappings to nobody but a full root. */
export function isHidden(folder: string): boolean {
  try {
    for (const name of ['maps', 'fd']) fs.closeSync(fs.openSync(`${folder}/${name}`, 'r'));
    return false;
  } catch (error) {
    return hasCode(error, 'EACCES') && isLive(folder);
  }
}

function isLive(folder: string): boolean {
  return /^[1-9]/.test(readProc(`${folder}/statm`) ?? '');
}
