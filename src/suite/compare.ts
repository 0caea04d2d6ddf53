import { listSome } from '../base/clip-text.js';
import { InlineToolError } from '../index.js';
import { quote } from './excerpt.js';
import { type CaseResult, type Pins, type Run, RUN_VERSION } from './run.js';
import { countVerdicts } from './verdict.js';

/** `steady`: the rate did not fall, and is not shown to have risen. `unknown`: the evidence cannot tell. */
export type Trend = 'regression' | 'unknown' | 'improvement' | 'steady';

export interface Comparison {
  /** The first of regression, unknown, improvement and steady that any case of the first run has. */
  verdict: Trend;
  reason: string;
  /** The pins that should have been the same and are not. */
  drift: Exclude<keyof Pins, 'skill'>[];
  skillChanged: boolean;
  cases: CaseComparison[];
}

export interface CaseComparison {
  id: string;
  verdict: Trend;
  reason: string;
  /** Absent where only the other run has the case. */
  before?: Omit<CaseResult, 'id' | 'attempts'>;
  after?: Omit<CaseResult, 'id' | 'attempts'>;
}

const HELD_PINS = ['model', 'systemPrompt', 'suite'] as const;
const MODEL_PIN_SCOPE = "The model pin covers --model, --network, --timeout, the adapter and the agent's command.";
const RANKS: readonly Trend[] = ['regression', 'unknown', 'improvement', 'steady'];

/** Says whether the skill got worse between two runs. A regression needs intervals that do not overlap. */
export function compareRuns(before: Run, after: Run): Comparison {
  [before, after].forEach(checkRun);
  const drift = HELD_PINS.filter((pin) => before.pins[pin] !== after.pins[pin]);
  const [oldPins, newPins] = [indexPins(before), indexPins(after)];
  // Where each case has a pin of its own, a change of the suite spoils only the cases that it touched.
  const hasCasePins = [...oldPins.values(), ...newPins.values()].every(Boolean);
  const spoiling = drift.length === 1 && drift[0] === 'suite' && hasCasePins ? [] : drift;
  const drifted =
    spoiling.length > 0 &&
    `The ${new Intl.ListFormat('en-GB').format(drift)} ${drift.length > 1 ? 'pins differ' : 'pin differs'}, so no change can be put down to the skill.`;

  const [olds, news] = [indexCases(before), indexCases(after)];
  const cases = [...new Set([...news.keys(), ...olds.keys()])].map((id): CaseComparison => {
    const [old, now] = [olds.get(id), news.get(id)];
    const isEdited = hasCasePins && oldPins.get(id) !== newPins.get(id);
    const [verdict, reason] = drifted ? (['unknown', drifted] as const) : compareCase(old, now, isEdited);
    return { id, verdict, reason, ...(old && { before: old }), ...(now && { after: now }) };
  });
  // A new case cannot have got worse. One that was removed or edited may have.
  const earlier = cases.filter((each) => each.before);
  const verdict = RANKS.find((rank) => earlier.some((each) => each.verdict === rank)) ?? 'unknown';
  const name = (some: CaseComparison[]): string => listSome(some.map(({ id }) => quote(id)));
  const added = cases.filter((each) => !each.before);
  const summary = SUMMARIES[verdict](name(earlier.filter((each) => each.verdict === verdict)));
  const scope = drift.includes('model') ? ` ${MODEL_PIN_SCOPE}` : '';
  const reason = drifted
    ? `${drifted}${scope} Run the old skill again as things are now.`
    : `${summary}${added.length > 0 ? ` New, and so not compared: ${name(added)}.` : ''}`;
  return { verdict, reason, drift, skillChanged: before.pins.skill !== after.pins.skill, cases };
}

const SUMMARIES: Record<Trend, (names: string) => string> = {
  regression: (names) => `The skill got worse at ${names}.`,
  unknown: (names) => `The evidence cannot tell whether the skill got worse at ${names}.`,
  improvement: (names) => `The skill got better at ${names}, and no pass rate fell.`,
  steady: () => 'No pass rate fell.',
};

type Side = CaseComparison['before'];

function compareCase(old: Side, now: Side, isEdited: boolean): [Trend, string] {
  if (!old || !now) return ['unknown', 'Only one of the runs has this case.'];
  if (isEdited) return ['unknown', 'The case or its fixture was edited between the runs.'];
  const judged = [old, now].map(({ counts }) => counts.pass + counts.fail);
  if (judged.includes(0)) return ['unknown', 'One of the runs has no attempt that could be judged.'];
  if (judged.includes(1)) return ['unknown', 'A single judged attempt is not a measurement. Use more repeats.'];
  if (now.interval[1] < old.interval[0]) return ['regression', 'The rate fell, and the intervals do not overlap.'];
  if (now.passRate < old.passRate) return ['unknown', 'The rate fell, but the intervals overlap. Use more repeats.'];
  // Attempts that hang are left out of the rate, so a skill that has begun to hang would look no worse.
  if (shareUnknown(now) > shareUnknown(old)) return ['unknown', 'More of the attempts could not be judged.'];
  if (now.interval[0] > old.interval[1]) return ['improvement', 'The rate rose, and the intervals do not overlap.'];
  return [
    'steady',
    now.passRate > old.passRate ? 'The rate rose, but the intervals overlap.' : 'The rate is the same.',
  ];
}

function shareUnknown({ counts }: NonNullable<Side>): number {
  return counts.unknown / (counts.pass + counts.fail + counts.unknown);
}

function indexPins({ cases }: Run): Map<string, string | undefined> {
  return new Map(cases.map(({ id, pin }) => [id, pin]));
}

function indexCases({ cases }: Run): Map<string, Side> {
  return new Map(
    cases.map(({ id, verdict, passRate, interval, attempts }) => [
      id,
      { verdict, passRate, interval, counts: countVerdicts(attempts) },
    ]),
  );
}

function checkRun(run: Partial<Run> | undefined): void {
  if (!run?.pins || !Array.isArray(run.cases)) {
    throw new InlineToolError('invalid-option', 'compareRuns needs two runs, from "await runSuite()" or a RunStore.');
  }
  if ((run.version ?? 0) > RUN_VERSION) {
    const problem = `The run ${quote(run.id)} is of version ${String(run.version)}, and this release reads ${RUN_VERSION}`;
    throw new InlineToolError('invalid-option', `${problem}. Upgrade inline-tool-executor.`);
  }
}
