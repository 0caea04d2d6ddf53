/** Starts the line that `cell/node/watch-network.ts` prints for each network call that failed. */
export const REFUSAL_NOTE = 'The sandbox refused a network call: ';
