/** What happens to a step when its turn comes, up to its first call. */
import { expandArgs, expandText } from '../expression/index.js';
import type { StepError } from '../protocol.js';
import { failStep } from './failure.js';
import { stepNames, tryField } from './names.js';
import { blameOf, describeEnd, worstOf } from './outcomes.js';
import { openRequest } from './requests.js';
import { invariant, type Run, type Step } from './run.js';
import { effectOf, setStage, skipStep } from './steps.js';
import { hold } from './values.js';

export function beginStep(run: Run, step: Step): void {
  const obstacle = worstOf(step.spec.needs.map((name) => invariant(step.scope.steps.get(name), `step ${name}`)));
  if (obstacle) {
    skipStep(run, step, describeEnd(obstacle), blameOf(obstacle));
    return;
  }
  const { approval } = step.spec;
  if (!approval) {
    // The arguments wait for a slot too, so that a long queue holds no values.
    setStage(run, step, 'queued');
    return;
  }
  const problem = resolveArgs(run, step);
  const message = tryField('approval', () => expandText(approval.message ?? `Run ${step.id}?`, stepNames(run, step)));
  if (problem) failStep(run, step, problem);
  else if (message.error) failStep(run, step, message.error);
  else
    openRequest(run, step, {
      kind: 'approval',
      reason: 'plan',
      message: message.value,
      action: { effect: effectOf(run, step) },
    });
}

/** Gives the step its arguments, once: every attempt makes the same call. */
export function resolveArgs(run: Run, step: Step): StepError | null {
  const { record, spec } = step;
  if (record.args) return null;
  const resolved = tryField('args', () => expandArgs(spec.args ?? {}, stepNames(run, step)));
  if (resolved.error) return resolved.error;
  const problem = hold(run, step, resolved.value.args, undefined);
  if (!problem) record.args = resolved.value.args;
  return problem;
}
