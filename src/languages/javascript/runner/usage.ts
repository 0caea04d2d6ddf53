import fs from 'node:fs';

// Kept from before the tool runs, since it may replace it.
const cpuUsage = process.cpuUsage.bind(process);

export function readCpuMs(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** The report that a runner sends as it ends. */
export function describeUsage(): string {
  const { peakBytes, residentBytes } = readPeak();
  return `{"type":"usage","peakBytes":${peakBytes},"cpuMs":${readCpuMs()},"residentBytes":${residentBytes}}`;
}

/** For the limit a buffer counts from when it is allocated, though the kernel gives it no page until it is touched. */
function readPeak(): { peakBytes: number; residentBytes: number } {
  try {
    const status = fs.readFileSync('/proc/self/status', 'latin1');
    const residentBytes = 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0);
    return { peakBytes: Math.max(residentBytes, process.memoryUsage().arrayBuffers), residentBytes };
  } catch {
    return { peakBytes: 0, residentBytes: 0 };
  }
}
