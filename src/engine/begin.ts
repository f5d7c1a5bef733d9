/** What happens to a step when its turn comes: its needs are weighed, then its gate, and then it acts. */
import { expand, expandText, holds, parseDuration } from '../expression/index.js';
import type { Goal } from '../plan/compiled.js';
import { shorten } from '../protocol/safe-text.js';
import { resolveArgs } from './arguments.js';
import { openLoop, openSubPlan } from './children.js';
import { askAgain, hasOpenQuestion, inheritsDoubt } from './doubt.js';
import { failStep } from './failure.js';
import { approvalFor, mayBeGated } from './gate.js';
import { judge } from './judge.js';
import { stepNames, tryField } from './names.js';
import { obstacleTo, whenIsFalse } from './outcomes.js';
import { resolveGoal } from './planner.js';
import { actionOf } from './preview.js';
import { openRequest } from './requests.js';
import type { Run, Step } from './run.js';
import { setStage, skipStep, startStep } from './steps.js';
import { isLoop } from './tree.js';

export function beginStep(run: Run, step: Step): void {
  if (step.index === undefined && !isAdmitted(run, step)) return;
  const { spec, record } = step;
  if (isLoop(step) || spec.action.kind === 'plan' || spec.action.kind === 'task' || spec.action.kind === 'wait') {
    // A revision has put this in the place of a write. It makes no call, so the answer alone ends the question.
    if (hasOpenQuestion(record)) return askAgain(run, step);
    record.doubt = record.unsettled = record.mayRepeat = undefined;
  }
  if (isLoop(step)) return openLoop(run, step);
  if ('goal' in spec.action && !record.plan) return planFirst(run, step, spec.action.goal);
  if (inheritsDoubt(run, step) || hasOpenQuestion(record)) {
    resolveArgs(run, step);
    return askAgain(run, step);
  }
  // With no gate to show them to, the arguments wait for a slot too, so that a long queue holds no values.
  if (record.approved || !mayBeGated(run, step)) return act(run, step);
  const problem = resolveArgs(run, step);
  if (problem) return spec.action.kind === 'plan' ? failStep(run, step, problem) : judge(run, step, problem);
  const approval = approvalFor(run, step);
  if (approval.error) failStep(run, step, approval.error);
  else if (approval.value) openRequest(run, step, approval.value);
  else act(run, step);
}

/** Whether `run_if` and `when` let the step run. If not, it has been skipped or failed. */
function isAdmitted(run: Run, step: Step): boolean {
  const { when } = step.spec;
  const obstacle = obstacleTo(step);
  if (obstacle) skipStep(run, step, obstacle.reason, obstacle.blame);
  if (obstacle || when === undefined) return !obstacle;
  const wanted = tryField('when', () => holds(when, stepNames(run, step)));
  if (wanted.error) failStep(run, step, wanted.error);
  else if (!wanted.value) skipStep(run, step, whenIsFalse(when));
  return !wanted.error && wanted.value;
}

/** The gate comes after the planner, so that it can show the plan that was written. */
function planFirst(run: Run, step: Step, goal: Goal): void {
  const problem = resolveGoal(run, step, goal);
  if (problem) failStep(run, step, problem);
  else setStage(run, step, 'queued');
}

export function act(run: Run, step: Step): void {
  const { action } = step.spec;
  switch (action.kind) {
    case 'wait':
      return wait(run, step, action.duration);
    case 'plan':
      return openSubPlan(run, step);
    case 'task':
      return ask(run, step, action.text);
    default:
      return setStage(run, step, 'queued');
  }
}

function wait(run: Run, step: Step, written: string | number): void {
  const duration = tryField('wait', () => expand(written, stepNames(run, step)));
  if (duration.error) return failStep(run, step, duration.error);
  const ms = parseDuration(duration.value);
  if (ms === undefined) {
    const message = `In \`wait\`: ${shorten(JSON.stringify(duration.value), 100)} is not a duration. Give one like 30s, 10m or 2h, or a number of seconds.`;
    return failStep(run, step, { type: 'expression', message });
  }
  startStep(run, step);
  setStage(run, step, 'sleeping', run.state.now + ms);
}

function ask(run: Run, step: Step, text: string): void {
  const problem = resolveArgs(run, step);
  const message = problem ? { error: problem } : tryField('task', () => expandText(text, stepNames(run, step)));
  if (message.error) return failStep(run, step, message.error);
  const { feedback } = step.record;
  const context = feedback === undefined ? null : { feedback };
  openRequest(run, step, {
    kind: 'task',
    reason: 'task',
    message: message.value,
    action: actionOf(run, step),
    context,
  });
}
