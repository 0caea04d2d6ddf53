import { describeRefused, namePackage, type PackageKind } from '../../tool/dependencies.js';

/** A requirement as someone wrote it. */
export interface Listed {
  text: string;
  /** `file` or `file:line`. */
  place: string;
}

export interface Requirement {
  text: string;
  name: string;
}

export type Warn = (place: string, problem: string) => void;

/** Keeps what can be installed by name, so that no list makes its tool invalid. */
export function acceptListed(kind: PackageKind, listed: Listed[], warn: Warn): Requirement[] {
  return listed.flatMap(({ text: written, place }) => {
    const text = written.trim().replace(/\s+/g, ' ');
    const name = namePackage(kind, text);
    if (name) return { text, name };
    warn(place, `${describeRefused(kind, text)}, and is left out. Name a published package, or copy the code in.`);
    return [];
  });
}
