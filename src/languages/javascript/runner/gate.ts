// Every `await` in a session's own code passes here, so that a stopped call does not go on into later ones.

export interface Gated {
  /** Once set, nothing that the call's code was awaiting goes on. */
  isStopped?: boolean;
  /** How many functions are waiting on its behalf. */
  waiting: number;
}

/** The call for which code runs at this moment, where that is known. */
let running: Gated | undefined;

/** Holds until the microtasks that are queued by now have run. */
export function enterCall(call: Gated): void {
  running = call;
  void Promise.resolve().then(() => (running = undefined));
}

/** An `await` belongs to the call whose code led to it. From a callback, it belongs to the call that it was written in. */
export function passGate(value: unknown, functions: number, author: Gated): unknown {
  const call = running ?? author;
  if (call.isStopped) return value;
  call.waiting += functions;
  const passing = Promise.resolve(value).finally(() => call.isStopped && new Promise(() => undefined));
  // This runs just before the code that awaits goes on.
  const resume = (): void => {
    call.waiting -= functions;
    enterCall(call);
  };
  passing.then(resume, resume);
  return passing;
}
