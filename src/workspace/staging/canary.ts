import fs from 'node:fs';
import { Refusal } from '../../base/errors.js';

/**
 * A file beside a stage, out of the tool's reach. Inside the stage nothing tells a cleaner's deletions from the
 * tool's, but a cleaner takes this too.
 */
export class Canary {
  private readonly file: string;

  constructor(folder: string) {
    this.file = `${folder}/canary`;
  }

  /** It must look as old as anything in the stage, where copies keep their originals' times. */
  plant(): void {
    fs.writeFileSync(this.file, '');
    fs.utimesSync(this.file, 0, 0);
  }

  isPresent(): boolean {
    return fs.existsSync(this.file);
  }
}

export function refuseHarmedStage(): Refusal {
  return new Refusal({
    code: 'conflict',
    message: "Another program changed the call's files in the state folder, so nothing was written.",
    hint: 'Run the call again.',
  });
}
