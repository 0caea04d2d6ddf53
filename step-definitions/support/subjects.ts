import assert from 'node:assert/strict';
import { defineChoice } from './parameters.js';
import type { Scenario } from './world.js';

/** What a step such as "the result's error.hint contains …" can speak of. */
const SUBJECTS = [
  ...(['result', 'diagnosis', 'host', 'loaded skill', 'search', 'tool report', 'MCP result', 'MCP server'] as const),
  // The gate's. "outcome" is what testAndCommit() gave, and "feedback" what its last repair was told.
  ...(['verdict', 'outcome', 'last attempt', 'feedback', 'web server'] as const),
  // The suite runner's.
  ...(['suite', 'run', 'first case', 'progress', 'comparison', 'worker'] as const),
];

export type Subject = (typeof SUBJECTS)[number];

defineChoice('subject', Object.fromEntries(SUBJECTS.map((subject) => [subject, subject])));

/** The latest value of each subject. */
export class Subjects {
  private readonly values = new Map<Subject, unknown>();

  constructor(private readonly scenario: Scenario) {}

  set(subject: Exclude<Subject, 'result'>, value: unknown) {
    this.values.set(subject, value);
  }

  get<Value = unknown>(subject: Subject) {
    const value = subject === 'result' ? this.scenario.result : this.values.get(subject);
    return (value ?? assert.fail(`There is no ${subject}. ${this.scenario.thrown ?? ''}`)) as Value;
  }
}
