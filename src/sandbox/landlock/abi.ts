/** The first version of Landlock's ABI that governs each. `docs/security.md` says what stands in before it. */
export const SINCE = { moves: 2, truncation: 3, deviceIoctls: 5, signals: 6, unixSockets: 9 };

/** A lower version can be forced, to try out what stands in on an older kernel. No guarantee depends on it. */
export function chooseAbi(kernels: number): number {
  const forced = Math.floor(Number(process.env.INLINE_TOOL_LANDLOCK_ABI));
  return Math.min(kernels, forced >= 1 ? forced : Infinity);
}
