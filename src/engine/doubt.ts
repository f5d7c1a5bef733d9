/** A write that may have happened is never made again on a guess. */
import { canonicalJson, type StepError } from '../protocol.js';
import { escalate } from './failure.js';
import type { Run, Step } from './run.js';
import type { StepRecord } from './state.js';

export function doubt(run: Run, step: Step, { message }: StepError): void {
  step.record.doubt = true;
  escalate(run, step, 'in_doubt', {
    type: 'in_doubt',
    message: `Nobody knows whether this write took effect. ${message}`,
  });
}

export function hasOpenQuestion({ doubt, unsettled, mayRepeat }: StepRecord): boolean {
  return (doubt === true || unsettled === true) && !mayRepeat;
}

/** Asks again about a write from before a revision. The step's arguments must be resolved. */
export function askAgain(run: Run, step: Step): void {
  const { doubt, error } = step.record;
  const unsettled = {
    type: 'judged',
    message: 'This write took effect, and the run ended before its result was accepted.',
  };
  escalate(run, step, doubt ? 'in_doubt' : 'unsettled', error ?? unsettled);
}

/** A doubt follows its call, so that giving the step a new id does not get round it. */
export function inheritDoubt(run: Run, step: Step): void {
  const callOf = ({ spec, record }: Step): string =>
    canonicalJson(
      record.args ? [spec.action, record.plannedArgs ?? record.args] : [record.former?.action, record.former?.args],
    );
  const call = callOf(step);
  const earlier = run.doubted.find((each) => each.record.doubt && callOf(each) === call);
  if (!earlier) return;
  earlier.record.doubt = undefined;
  step.record.doubt = true;
  step.record.error = earlier.record.error;
}
