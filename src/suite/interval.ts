export type Interval = [low: number, high: number];

const Z_95 = 1.959963984540054;

/** The 95% Wilson score interval, which keeps a width at rates of 0 and 1. With no trials, any rate is possible. */
export function findWilsonInterval(passes: number, trials: number): Interval {
  if (trials === 0) return [0, 1];
  const square = Z_95 ** 2;
  const centre = (passes + square / 2) / (trials + square);
  const margin = (Z_95 * Math.sqrt((passes * (trials - passes)) / trials + square / 4)) / (trials + square);
  return [passes === 0 ? 0 : centre - margin, passes === trials ? 1 : centre + margin];
}
