#!/usr/bin/env node
import { addDiffCommand } from './commands/diff.js';
import { addDoctorCommand } from './commands/doctor.js';
import { addLogCommand } from './commands/log.js';
import { addMcpCommand } from './commands/mcp.js';
import { addRevertCommand } from './commands/revert.js';
import { addRunCommand } from './commands/run.js';
import { addTestCommand } from './commands/test.js';
import { addValidateCommand } from './commands/validate.js';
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
await runProgram(program);
