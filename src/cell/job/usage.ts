import type { Meter } from '../watchdog/meter.js';
import type { Consumption, Run } from './job.js';

/**
 * Each source may have missed something, so the highest figure counts. The runner's last word, which the tool could
 * forge, counts only as far as the cell's first process gave no exact account.
 */
export function sumUpConsumption({ exit: { account }, ...run }: Run, meter: Meter): Consumption {
  if (!run.hasStarted) return { cpuMs: null, peakMemoryBytes: null };
  const said = run.stoppedBy ? undefined : run.ownAccount;
  const mostCpuMs = account ? account.cpuMs + account.slackMs : Infinity;
  const cpuMs = findHighest(meter.cpuMs, account?.cpuMs, said?.cpuMs && Math.min(said.cpuMs, mostCpuMs));
  return {
    cpuMs: cpuMs === null ? null : Math.max(0, Math.round(cpuMs - (run.startCpuMs ?? 0))),
    peakMemoryBytes: findHighest(meter.peakBytes, account?.peakBytes ?? (said?.residentBytes || undefined)),
  };
}

function findHighest(...figures: (number | undefined)[]): number | null {
  const known = figures.filter((each) => each !== undefined);
  return known.length > 0 ? Math.max(...known) : null;
}
