import fs from 'node:fs';

/** By the files that Docker and Podman leave at the root. Only advice rests on it. */
export function isInContainer(): boolean {
  return fs.existsSync('/.dockerenv') || fs.existsSync('/run/.containerenv');
}
