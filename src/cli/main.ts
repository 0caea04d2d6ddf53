#!/usr/bin/env node
import { addDoctorCommand } from './commands/doctor.js';
import { createProgram, runProgram } from './program.js';

const program = createProgram();
addDoctorCommand(program);
await runProgram(program);
