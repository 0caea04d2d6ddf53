import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import type { CommitOutcome, Feedback, Verdict } from 'inline-tool-executor/gate';
import { appliesIf, needsProgram, succeeds } from '../support/requirements.js';
import type { Scenario } from '../support/world.js';

interface GateState {
  /** What the context is opened with, unless a step has opened one. */
  grants: any;
  verdict: Verdict;
  outcome: CommitOutcome;
  feedback: Feedback[];
  repairs: ((feedback: Feedback) => Promise<string | void>)[];
  connections: number;
  /** The directory just before the gate ran. */
  before: string[];
  command: { exitCode?: number; stdout: string; stderr: string };
}

const states = new WeakMap<Scenario, GateState>();

export function gateOf(scenario: Scenario) {
  if (!states.has(scenario)) states.set(scenario, { grants: {}, feedback: [], repairs: [], connections: 0 } as any);
  return states.get(scenario)!;
}

export async function openProject(scenario: Scenario) {
  return scenario.context ?? (await scenario.open({ writable: true, ...gateOf(scenario).grants }));
}

/** Every path of a folder with its bytes, the debug memory aside. */
export function picture(folder: string, path = ''): string[] {
  return fs.readdirSync(join(folder, path), { withFileTypes: true }).flatMap((entry) => {
    const name = join(path, entry.name);
    if (name === '.aiwg') return [];
    if (entry.isDirectory()) return [name, ...picture(folder, name)];
    return `${name} ${
      entry.isFile()
        ? createHash('sha256')
            .update(fs.readFileSync(join(folder, name)))
            .digest('hex')
        : ''
    }`;
  });
}

export const show = (value: unknown) => JSON.stringify(value, null, 1)?.slice(0, 6000);

needsProgram('@needs-go', 'Go', () => succeeds('go', 'version'));
needsProgram('@needs-cargo', 'cargo', () => succeeds('cargo', '--version'));
needsProgram('@needs-system-cargo', "the system's cargo", () => succeeds('/usr/bin/cargo', '--version'));

/** The Python whose pytest is tried. */
export const PYTEST_PYTHON = process.env.TEST_PYTEST_PYTHON ?? '/usr/bin/python3';
needsProgram('@needs-pytest', `pytest for ${PYTEST_PYTHON}`, () => succeeds(PYTEST_PYTHON, '-c', 'import pytest'));
appliesIf('@needs-pytest-9', 'applies where TEST_PYTEST_PYTHON names a Python with pytest 9', () =>
  succeeds(PYTEST_PYTHON, '-c', 'import pytest; pytest.Subtests'),
);
