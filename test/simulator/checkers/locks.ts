// A call is made only under the locks that its plan names, and they are held until it is over and no longer in doubt.
import { isUndo } from '../tools.js';
import { isInstance, isLoop, lineOf, parentOf } from './addresses.js';

export class UnderLocks {
  /** By address: the names under which its last call that took effect was made. */
  madeUnder = new Map();
  /** By address: the names that its call in flight, or in doubt, must keep. */
  guarded = new Map();
  /** By address: the step as it was when it started. */
  started = new Map();

  constructor(firstPlan, named) {
    this.planLock = firstPlan.lock;
    this.named = named;
  }

  namesOf(address) {
    return lineOf(address).flatMap((each) => {
      const step = this.started.get(each) ?? {};
      if (isLoop(step) && !isInstance(each)) return [];
      const inner = typeof step.plan === 'string' ? this.named[step.plan] : step.plan;
      const index = /(\d+)\]$/.exec(each)?.[1];
      return [step.lock ?? [], inner?.lock ?? []].flat().map((name) => name.replace('${{ index }}', index));
    });
  }

  *watch({ cause, events, calls, ahead, used, truths, claims, report, inFlight, stepAt }) {
    if (cause.type === 'resumed') {
      this.planLock = cause.revised.plan.source.lock;
      this.guarded.clear();
    }
    for (const { call, told, tookEffect } of truths) {
      if (tookEffect && told !== 'unknown' && !isUndo(call) && this.guarded.has(call.stepId))
        this.madeUnder.set(call.stepId, this.guarded.get(call.stepId));
      if (told !== 'unknown' || !call.tool.startsWith('write.')) this.guarded.delete(call.stepId);
    }
    for (const { type, step_id } of events) {
      if (type === 'step_started') this.started.set(step_id, stepAt(step_id));
      if (type === 'step_ended' || type === 'undo_ended') this.guarded.delete(step_id);
    }
    if (cause.found && cause.found.kind !== 'unsure' && report.requests.length === 0) this.guarded.clear();
    for (const call of [...used, ...calls]) {
      const { stepId } = call;
      const names = isUndo(call) ? (this.madeUnder.get(stepId) ?? []) : this.namesOf(stepId);
      this.guarded.set(stepId, names);
    }
    const holds = (name, address) =>
      claims.some((each) => each.holds && each.name === name && [null, ...lineOf(address)].includes(each.step));
    for (const { stepId } of ahead)
      for (const name of [...this.namesOf(parentOf(stepId)), ...[this.planLock ?? []].flat()])
        if (!holds(name, stepId)) yield `${stepId} may be called ahead without the lock ${name}.`;
    const isAtWork = (address) =>
      inFlight.some(({ call, calls = [call] }) => calls.some((each) => each?.stepId === address)) ||
      report.requests.some(({ step_id, reason }) => step_id === address && reason === 'in_doubt');
    for (const [address, names] of this.guarded) {
      if (!isAtWork(address)) this.guarded.delete(address);
      else
        for (const name of [...names, ...[this.planLock ?? []].flat()])
          if (!holds(name, address)) yield `${address} is at work without the lock ${name}.`;
    }
    if (report.progress.phase === 'ended' && inFlight.length === 0 && claims.length > 0)
      yield `The run has ended, and still has a claim on ${claims[0].name}.`;
  }
}
