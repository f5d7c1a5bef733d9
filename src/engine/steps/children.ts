/** What the kinds that have other steps inside have in common. */
import { limits } from '../../limits/versioned.js';
import type { StepError } from '../../protocol.js';
import { mayGoOn } from '../ending/early.js';
import { invariant, type Run, type Step } from '../run/run.js';
import { countEstimate, indexChildren } from '../run/tree.js';
import { failStep } from './failure.js';
import { judge } from './judge.js';
import { errorOf, type Ledger } from './ledger.js';
import { endStep, moveTo, startStep } from './moves.js';
import { blameOf, culpritOf, describeEnd } from './outcomes.js';
import { phases } from './phase.js';
import { newRecord } from './record.js';
import { attemptsLeft, tryAgain } from './retry.js';

export function tooMany(run: Run, count: number): StepError | null {
  const total = run.steps.size - run.root.steps.length + count;
  if (total <= limits.instancesInRun) return null;
  const message = `This would make ${total} step instances, and a run holds at most ${limits.instancesInRun}. Split the work into several runs.`;
  return { type: 'limit', message };
}

/** Lets the step's children begin: those that it has, and `count` new ones. An open step may add more. */
export function openStep(run: Run, step: Step, count: number, ledger?: Ledger): void {
  startStep(run, step);
  if (step.record.phase.name !== 'open') moveTo(run, step, phases.open);
  countEstimate(run.tally, step, -1);
  const children = ((step.record.inside ??= {}).children ??= []);
  for (let added = 0; added < count; added++) children.push(newRecord(ledger));
  indexChildren(run.state, run, step);
}

/** Ends the step as its worst child ended, if one stands against it. That child has had its `on_failure`. */
export function endForChild(run: Run, step: Step): boolean {
  const culprit = culpritOf(invariant(step.inner, `the children of ${step.id}`));
  if (culprit) endAsChild(run, step, culprit);
  return culprit !== undefined;
}

export function endAsChild(run: Run, step: Step, culprit: Step): void {
  const blame = blameOf(culprit) ?? 'cancelled';
  if (culprit.group.steps.some(({ record }) => record.attempt.fatal)) step.record.attempt.fatal = true;
  const error =
    errorOf(culprit.record) ?? (blame === 'failed' ? { type: 'failed', message: describeEnd(culprit) } : undefined);
  const inherited = error && (culprit.inner ? error : { type: error.type, message: `${culprit.id}: ${error.message}` });
  endStep(run, step, blame, inherited);
}

/** Takes the worker's word on whether the output of a sub-plan or an agent fits `expect`. */
export function endExpectation(run: Run, step: Step, problem: string | null): void {
  const { attempt } = step.record;
  const error = problem === null ? null : { type: 'invalid_output', message: problem };
  // Only an agent can be asked for another answer.
  if (attempt.answeredIn === undefined) return error ? failStep(run, step, error) : endStep(run, step, 'completed');
  attempt.feedback = error?.message;
  if (error && attemptsLeft(step) > 0 && mayGoOn(run, step)) tryAgain(run, step, error);
  else judge(run, step, error);
}
