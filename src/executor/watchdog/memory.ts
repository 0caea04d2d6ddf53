import { listIds, readProc } from '../../sandbox/processes.js';

/** `sharedBytes` is the shared memory that the processes hold, whether they have its pages mapped or not. */
export function exceedsMemory(processes: string[], sharedBytes: number, mostBytes: number): boolean {
  const exceeds = (measure: (folder: string) => Usage): boolean => {
    const sum = { all: 0, shared: 0 };
    for (const { all, shared } of processes.map(measure)) {
      sum.all += all;
      sum.shared += shared;
    }
    return sum.all - sum.shared + Math.max(sum.shared, sharedBytes) > mostBytes;
  };
  // Summed RSS counts a shared page once for each process. PSS does not, but costs more to read, and can be hidden.
  const resident = (folder: string): Usage => read(`${findLiveThread(folder)}/status`, 'VmRSS', 'RssShmem');
  const proportional = (folder: string): Usage => {
    const usage = read(`${findLiveThread(folder)}/smaps_rollup`, 'Pss', 'Pss_Shmem');
    return usage.all > 0 ? usage : resident(folder);
  };
  return exceeds(resident) && exceeds(proportional);
}

/** A process whose first thread has ended shows its memory and its files only under the others. */
export function findLiveThread(folder: string): string {
  const isLive = (each: string): boolean => /^[1-9]/.test(readProc(`${each}/statm`) ?? '');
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
