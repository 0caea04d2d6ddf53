#!/usr/bin/env node
import { addCompareCommand } from './commands/compare.js';
import { addDiffCommand } from './commands/diff.js';
import { addDoctorCommand } from './commands/doctor.js';
import { addLogCommand } from './commands/log.js';
import { addMcpCommand } from './commands/mcp.js';
import { addRevertCommand } from './commands/revert.js';
import { addRunCommand } from './commands/run.js';
import { addSuiteCommand } from './commands/suite.js';
import { addTestCommand } from './commands/test.js';
import { addValidateCommand } from './commands/validate.js';
import { addWorkerCommand } from './commands/worker.js';
import { createProgram, runProgram } from './program.js';

const program = createProgram();
addRunCommand(program);
addValidateCommand(program);
addDoctorCommand(program);
addLogCommand(program);
addDiffCommand(program);
addRevertCommand(program);
addMcpCommand(program);
addTestCommand(program);
addSuiteCommand(program);
addCompareCommand(program);
addWorkerCommand(program);
await runProgram(program);
