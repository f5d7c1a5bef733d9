/** What must be true of a whole run between two events. It reads every step, so only tests and the simulator ask. */
import { requestKinds } from '../protocol.js';
import { isHeld } from './locks/claims.js';
import { findStep, type Group, type Run, slotsOf, type Step, stepsOf } from './run/run.js';
import { buildIndexes } from './run/tree.js';
import { aheadIn } from './sharing/withdrawal.js';
import { isInDoubt, landedOf } from './steps/ledger.js';
import { deadlineOf } from './steps/phase.js';
import { hasStepEnded, isSuperseded, isUnderWay, statusOfStep } from './steps/record.js';

function demand(isSo: boolean, what: () => string): void {
  if (!isSo) throw new Error(`Broken invariant: ${what()}`);
}

export function checkInvariants(run: Run): void {
  demand(run.strayMove === undefined, () => `no step may move as did ${run.strayMove}`);
  const steps = [...run.steps.values(), ...(run.undoing ? [run.undoing] : [])];
  for (const step of steps) checkStep(run, step);
  checkJobs(run, steps);
  checkRequests(run, steps);
  checkQueues(run, steps);
  checkClaims(run, steps);
  checkAgainstRebuilt(run);
}

function checkStep(run: Run, { id, record, group, inner }: Step): void {
  const { phase, attempt } = record;
  const status = statusOfStep(record);
  demand(phase.name !== 'answered', () => `${id} was answered, and has not moved on`);
  const hasStarted = ['locking', 'working', 'sleeping', 'asking', 'open'].includes(phase.name);
  demand(!hasStarted || attempt.startedAt !== undefined, () => `${id} is ${phase.name}, and its status is ${status}`);
  demand(phase.name !== 'open' || inner !== undefined, () => `${id} is open with no children`);
  demand(!isSuperseded(record) || hasStepEnded(record), () => `${id} is superseded, and ${status}`);
  demand(!landedOf(record) || attempt.output === undefined, () => `${id} has two outputs`);
  const isInsideOpen = !group.owner || group.owner.record.phase.name === 'open';
  demand(isInsideOpen || !isUnderWay(record), () => `${id} is under way inside a step that is not open`);
  demand(run.state.phase !== 'ended' || hasStepEnded(record), () => `the run has ended, and ${id} is ${status}`);
}

function checkJobs(run: Run, steps: Step[]): void {
  const jobs = [...run.jobs.values()];
  const slots = jobs.reduce((sum, job) => sum + slotsOf(job), 0);
  demand(slots === run.slots, () => `${run.slots} slots are taken, and the jobs have ${slots}`);
  const count = (kind: string): number => jobs.filter((job) => job.kind === kind).length;
  demand(count('notify') === run.notifying, () => 'the notices in flight are miscounted');
  demand(count('check') === run.checking, () => 'the checks in flight are miscounted');
  const working = steps.filter(({ record }) => record.phase.name === 'working').map(({ id }) => id);
  const ahead = jobs.flatMap((job) => (job.kind === 'stretch' ? aheadIn(job) : [])).map(({ step }) => step);
  demand(ahead.sort().join() === [...run.reserved].sort().join(), () => `${ahead.join()} are ahead, and not reserved`);
  demand(run.gathered === undefined, () => 'steps were gathered, and not sent');
  const served = jobs.flatMap(stepsOf);
  demand(working.sort().join() === served.sort().join(), () => `${working.join()} work, in jobs for ${served.join()}`);
}

function checkRequests(run: Run, steps: Step[]): void {
  for (const { id, record, requestId } of steps) {
    const request = run.requests.get(requestId ?? '')?.request;
    const shown = record.phase.name === 'asking' ? record.phase.status : undefined;
    const asked = request && requestKinds[request.kind].status;
    demand(shown === asked, () => `${id} is ${statusOfStep(record)}, and its request is ${request?.id ?? 'closed'}`);
  }
  for (const [id, { request }] of run.requests) {
    const asker = request.step_id === null ? run.state.replan : findStep(run, request.step_id);
    demand(asker?.requestId === id, () => `nothing waits for the request ${id}`);
  }
  for (const id of [...run.unannounced, ...run.unchecked])
    demand(run.requests.has(id), () => `the request ${id} is closed, and still queued`);
}

/** A queue may also have stale entries, which are dropped as they come up. */
function checkQueues(run: Run, steps: Step[]): void {
  const timers = [...run.timers, ...run.overdue];
  for (const step of steps) {
    const { id, record } = step;
    const { phase } = record;
    const queues = { queued: run.queued, following: run.following, readmitting: run.ready };
    if (phase.name === 'queued' || phase.name === 'following' || phase.name === 'readmitting')
      demand([...queues[phase.name]].includes(step), () => `${id} is ${phase.name}, and not in that queue`);
    const at = deadlineOf(phase);
    const hasTimer = at === undefined || timers.some((timer) => timer.step === step && timer.at === at);
    demand(hasTimer, () => `${id} has a deadline, and no timer`);
    const isDue = phase.name === 'open' && step.inner?.open === 0;
    demand(!isDue || run.closing.includes(step), () => `the children of ${id} have ended, and it is not closing`);
  }
}

function checkClaims(run: Run, steps: Step[]): void {
  let out = 0;
  for (const step of steps) {
    const { id, record } = step;
    const claim = hasStepEnded(record) ? undefined : record.attempt.lock;
    const waits = claim !== undefined && !isHeld(claim);
    demand(waits === (record.phase.name === 'locking'), () => `${id} is ${record.phase.name}, and its claim differs`);
    if (!claim) continue;
    const {
      names: [name = ''],
      serial,
    } = claim;
    const isIndexed =
      serial === undefined ? [...(run.claimLines.get(name) ?? [])].includes(step) : run.claims.get(serial) === step;
    demand(isIndexed, () => `the claim of ${id} is not in the index`);
    if (serial !== undefined) out++;
  }
  demand(out === run.claims.size, () => 'a claim has outlived its step');
}

function checkAgainstRebuilt(run: Run): void {
  const rebuilt = buildIndexes(run.state, run.kindOf);
  const { sleeping, bytes, latencyMs, estimatedMs, ...counts } = rebuilt.tally;
  // An undo is charged while it runs, and is no part of the tree.
  const undo = run.undoing?.record.phase.name === 'sleeping' ? 1 : 0;
  demand(run.tally.sleeping === sleeping + undo, () => 'the sleeping steps are miscounted');
  demand(run.state.verdict ? run.tally.bytes >= bytes : run.tally.bytes === bytes, () => 'the values are miscounted');
  const drift = Math.abs(run.tally.latencyMs - latencyMs) + Math.abs(run.tally.estimatedMs - estimatedMs);
  demand(drift < 0.001, () => 'the times are miscounted');
  const live: Record<string, number> = { ...run.tally };
  for (const [name, count] of Object.entries(counts))
    demand(live[name] === count, () => `the tally has ${name} ${live[name]}, and the state ${count}`);
  demand(rebuilt.steps.size === run.steps.size, () => 'the index and the state differ in their steps');
  checkGroup(run.root, rebuilt.root);
  for (const [id, { record, spec, inner, waitingOn }] of rebuilt.steps) {
    const step = run.steps.get(id);
    demand(step?.record === record && step.spec === spec, () => `the index has another ${id} than the state`);
    const isPending = record.phase.name === 'pending';
    demand(!isPending || step?.waitingOn === waitingOn, () => `the needs of ${id} are miscounted`);
    if (inner && step?.inner) checkGroup(step.inner, inner);
    // A step that has only taken a doubt over is listed from the next revision on.
    const isHeir = !record.attempt.count;
    const isListed = !isInDoubt(record) || isHeir || run.doubted.some((each) => each.id === id);
    demand(isListed, () => `${id} is in doubt, and not listed so`);
  }
}

function checkGroup(live: Group, rebuilt: Group): void {
  const active = live.steps.filter(({ hasTurn, record }) => hasTurn && !hasStepEnded(record)).length;
  const agrees = live.open === rebuilt.open && live.lost === rebuilt.lost && live.active === active;
  demand(agrees, () => `the steps of ${live.owner?.id ?? 'the plan'} are miscounted`);
}
