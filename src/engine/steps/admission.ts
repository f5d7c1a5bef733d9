/**
 * The one path from a step's turn to its work: its needs and `when`, any open question about a write, its
 * arguments, its gate, its locks. A call then waits for a slot, which calls/dispatch.ts gives.
 */
import { isTrue } from '../../expression/index.js';
import { askAgain, hasOpenQuestion, repeatsFailedWrite, spendPermission } from '../calls/doubt.js';
import { takeOverDoubt, takeOverFailedWrite } from '../calls/heirs.js';
import { beginWork, takeLocks } from '../locks/taking.js';
import { mayBeGated, passesGate } from '../requests/gate.js';
import { stepNames, tryField } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { hasInstances, sequenceAround } from '../run/tree.js';
import { has, Rule } from '../versions/rules.js';
import { resolveArgs } from './arguments.js';
import { failStep } from './failure.js';
import { judge } from './judge.js';
import { isInDoubt } from './ledger.js';
import { skipStep } from './moves.js';
import { obstacleTo, whenIsFalse } from './outcomes.js';
import { hasStepEnded } from './record.js';
import { comesOfUnknown, mayNotRun, passOver } from './unknown.js';

/** Each says whether the step may go on. If not, it has moved the step to where it ends or waits. */
const checkpoints: ((run: Run, step: Step) => boolean)[] = [
  weighConditions,
  askAboutReplacedWrite,
  refuseFaultyCall,
  prepare,
  askAboutEarlierWrite,
  askAtGate,
];

/** Admits the first step whose turn has come, and says whether there was one. */
export function admitNext(run: Run): boolean {
  const step = run.ready.pop();
  if (step && !hasStepEnded(step.record)) admit(run, step);
  return step !== undefined;
}

export function admit(run: Run, step: Step): void {
  for (const passes of checkpoints) if (!passes(run, step)) return;
  beginWork(run, step);
}

/** `run_if` and `when`. An instance's were weighed for its loop. */
function weighConditions(run: Run, step: Step): boolean {
  if (step.index !== undefined) return weighPlaceInSequence(run, step);
  if (mayNotRun(run, step)) {
    passOver(run, step, 'whether it runs');
    return false;
  }
  const { when } = step.spec;
  const wasWeighed = step.record.phase.name !== 'pending' && has(run, Rule.needsAreWeighedOnce);
  const obstacle = wasWeighed ? undefined : obstacleTo(step);
  if (obstacle) skipStep(run, step, obstacle.reason, obstacle.blame);
  if (obstacle || when === undefined) return !obstacle;
  const wanted = tryField('when', () => isTrue(when, stepNames(run, step)));
  if (comesOfUnknown(run, step, wanted.error ?? null)) passOver(run, step, 'whether it runs');
  else if (wanted.error) failStep(run, step, wanted.error);
  else if (!wanted.value) skipStep(run, step, whenIsFalse(when));
  return !wanted.error && wanted.value;
}

function weighPlaceInSequence(run: Run, step: Step): boolean {
  const sequence = step.record.phase.name === 'pending' ? sequenceAround(step) : undefined;
  const obstacle = sequence?.obstacleTo(run, step);
  if (obstacle !== undefined) skipStep(run, step, obstacle);
  return obstacle === undefined;
}

/** A revision may put a step that makes no call in the place of a write. The answer alone then ends the question. */
function askAboutReplacedWrite(run: Run, step: Step): boolean {
  const { kind, record } = step;
  if (kind.call) return true;
  if (hasOpenQuestion(record)) {
    askAgain(run, step);
    return false;
  }
  spendPermission(record);
  return true;
}

/** An open question about an earlier call comes first. */
function refuseFaultyCall(run: Run, step: Step): boolean {
  const { fault } = step.spec;
  if (!fault || hasOpenQuestion(step.record)) return true;
  spendPermission(step.record);
  failStep(run, step, fault);
  return false;
}

function prepare(run: Run, step: Step): boolean {
  return !step.kind.prepare?.(run, step);
}

function askAboutEarlierWrite(run: Run, step: Step): boolean {
  if (hasInstances(step)) return true;
  if (!takeOverDoubt(run, step) && !hasOpenQuestion(step.record)) {
    takeOverFailedWrite(run, step);
    if (!repeatsFailedWrite(run, step)) return true;
  }
  resolveArgs(run, step);
  if (!isInDoubt(step.record) || takeLocks(run, step, { isForDoubt: true })) askAgain(run, step);
  return false;
}

/** With no gate to show them to, the arguments wait for a slot too, so that a long queue keeps no values. */
function askAtGate(run: Run, step: Step): boolean {
  if (hasInstances(step) || !mayBeGated(run, step)) return true;
  const problem = resolveArgs(run, step);
  if (problem) {
    // A step with others inside is never judged: they are.
    (step.kind.children ? failStep : judge)(run, step, problem);
    return false;
  }
  return passesGate(run, step);
}
