/** What a call must have to itself: some named resources, or everything. */
export type Claim = string[] | 'alone';

/** Cuts calls into waves that run one after another. No call overtakes another, so each sees the writes before it. */
export function planWaves<Call>(calls: Call[], claimOf: (call: Call) => Claim): Call[][] {
  const waves: Call[][] = [];
  let open: { wave: Call[]; held: Set<string> } | undefined;
  for (const call of calls) {
    const claim = claimOf(call);
    if (claim === 'alone') {
      waves.push([call]);
      open = undefined;
      continue;
    }
    if (!open || claim.some((name) => open?.held.has(name))) {
      open = { wave: [], held: new Set() };
      waves.push(open.wave);
    }
    open.wave.push(call);
    for (const name of claim) open.held.add(name);
  }
  return waves;
}
