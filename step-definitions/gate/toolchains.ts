import { appliesIf, needsProgram, succeeds } from '../support/requirements.js';

/** The Python whose pytest is tried. */
export const PYTEST_PYTHON = process.env.TEST_PYTEST_PYTHON ?? '/usr/bin/python3';

needsProgram('@needs-go', 'Go', () => succeeds('go', 'version'));
needsProgram('@needs-cargo', 'cargo', () => succeeds('cargo', '--version'));
needsProgram('@needs-system-cargo', "the system's cargo", () => succeeds('/usr/bin/cargo', '--version'));
needsProgram('@needs-pytest', `pytest for ${PYTEST_PYTHON}`, () => succeeds(PYTEST_PYTHON, '-c', 'import pytest'));
appliesIf('@needs-pytest-9', 'applies where TEST_PYTEST_PYTHON names a Python with pytest 9', () =>
  succeeds(PYTEST_PYTHON, '-c', 'import pytest; pytest.Subtests'),
);
