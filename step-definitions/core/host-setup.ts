import { type Launch, startHost } from '../support/host-program.js';
import type { Scenario } from '../support/world.js';

export interface HostTrait extends Pick<Launch, 'env' | 'within'> {
  /** Code that runs in the host before the scenario's. */
  prelude?: string;
}

/** How this scenario's host programs are started. */
export class HostSetup {
  readonly traits: HostTrait[] = [];

  constructor(private readonly scenario: Scenario) {}

  start(code: string) {
    return startHost(this.scenario, [...this.traits.flatMap(({ prelude }) => prelude ?? []), code].join('\n'), {
      within: this.traits.flatMap(({ within }) => within ?? []),
      env: Object.assign({}, ...this.traits.map(({ env }) => env)),
    });
  }
}
