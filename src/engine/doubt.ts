/** A write that may have happened is never made again on a guess: its tool is asked, and then a person. */
import { canonicalJson, own, type StepError } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { escalate } from './failure.js';
import { generationOf } from './names.js';
import type { Run, Step } from './run.js';
import type { StepRecord } from './state.js';
import { followUp, startStep, toolOf } from './steps.js';
import { isLeftOut } from './tree.js';

/** `mayBeAlive`: the call may still take effect, so finding that it has not yet proves nothing. */
export function doubt(run: Run, step: Step, { message }: StepError, mayBeAlive: boolean): void {
  const { record } = step;
  record.doubt = true;
  record.mayBeAlive = mayBeAlive;
  record.error = { type: 'in_doubt', message: `Nobody knows whether this write took effect. ${message}` };
  if (!step.undoes) run.doubted.push(step);
  inquire(run, step, true);
}

function inquire(run: Run, step: Step, sameCall: boolean): void {
  // The tool of a registered undo may be one that the plan never names. The worker then says whether it reconciles.
  const facts = own(run.state.environment.tools, toolOf(step.spec) ?? '');
  startStep(run, step);
  if (sameCall && (facts ? facts.reconciles : step.undoes)) followUp(run, step, 'reconcile');
  else askPerson(run, step);
}

export function askPerson(run: Run, step: Step, note = ''): void {
  const message = step.record.error?.message ?? 'Nobody knows whether this write took effect.';
  escalate(run, step, 'in_doubt', { type: 'in_doubt', message: `${message} ${note}`.trim() });
}

export function hasOpenQuestion({ doubt, unsettled, mayRepeat }: StepRecord): boolean {
  return (doubt === true || unsettled === true) && !mayRepeat;
}

/** Asks again about a write from before a revision. */
export function askAgain(run: Run, step: Step): void {
  const { spec, record } = step;
  if (!record.doubt) {
    const message = 'This write took effect, and the run ended before its result was accepted.';
    return escalate(run, step, 'unsettled', record.error ?? { type: 'judged', message });
  }
  record.mayBeAlive = true;
  const call = record.args && { action: spec.action, args: record.args };
  // A tool can answer only for the very call that was made.
  const sameCall =
    call !== undefined && !record.formerEdit && canonicalJson(record.former ?? null) === canonicalJson(call);
  inquire(run, step, sameCall);
}

/** A doubt follows its call, so that giving the step a new id does not get round it. */
export function inheritsDoubt(run: Run, step: Step): boolean {
  const { record } = step;
  if (record.attempts || record.mayRepeat) return false;
  const others = run.doubted.filter((each) => each !== step && each.record.doubt && !each.record.passedOn);
  if (others.length === 0 || resolveArgs(run, step)) return false;
  const call = canonicalJson(plannedCall(step));
  const callInDoubt = (each: Step): string =>
    canonicalJson(each.record.attempts ? plannedCall(each) : (each.record.former ?? plannedCall(each)));
  const earlier = others.find((each) => mayStandFor(step, each) && callInDoubt(each) === call);
  if (!earlier) return false;
  if (earlier.record.superseded) earlier.record.passedOn = true;
  record.doubt = true;
  record.error = earlier.record.error;
  return true;
}

/** Two steps that came with one plan are two writes, however alike. One that a revision adds may be a second try. */
function mayStandFor(step: Step, doubted: Step): boolean {
  return isLeftOut(doubted) || isLeftOut(step) || generationOf(step) > generationOf(doubted);
}

function plannedCall({ spec, record }: Step): NonNullable<StepRecord['former']> {
  return { action: spec.action, args: record.plannedArgs ?? record.args ?? {} };
}
