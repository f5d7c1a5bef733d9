/** A resume is a revision applied to a run that has ended. */
import { limits } from '../../limits/versioned.js';
import type { Revised } from '../../plan/compiled.js';
import { commandLine } from '../../protocol/command-line.js';
import type { Baseline, Diagnostic, Resume } from '../../protocol.js';
import { abort, cutShort, drain } from '../ending/early.js';
import { reopenUndos } from '../ending/rollback.js';
import { claimPlanLock, releasePlanLock } from '../locks/claims.js';
import { keptEvents } from '../requests/kept-events.js';
import { refuse } from '../requests/receipts.js';
import { log, stepAt, stepsOf, type Run, type Step } from '../run/run.js';
import { readSaved, restoreRun, type StoredRun } from '../run/saving.js';
import { sequenceAround } from '../run/tree.js';
import { withdraw } from '../sharing/withdrawal.js';
import { isInDoubt, raiseDoubt, setError } from '../steps/ledger.js';
import { effectOf, endStep } from '../steps/moves.js';
import { hasCompleted, hasStepEnded } from '../steps/record.js';
import { countAttempts } from '../steps/retry.js';
import { has, Rule } from '../versions/rules.js';
import { baselineFor } from './baseline.js';
import { refusalsOf, weighInputs } from './changed-inputs.js';
import { applyRevision, draftRevision } from './revision.js';
import { staleIn } from './stale.js';

/** Restores a run that has ended. One that Temporal cut short is ended here, with its writes in flight in doubt. */
export function restoreEnded(stored: StoredRun): Run {
  const saved = readSaved(stored);
  const run = restoreRun(saved);
  const { state } = run;
  if (state.phase === 'ended') return run;
  const message = 'Nobody knows whether this write took effect: its workflow was ended in Temporal during the call.';
  for (const [, job] of saved.jobs) {
    if (job.kind === 'stretch') withdraw(run, job, 'the workflow was ended');
    for (const id of stepsOf(job)) {
      const step = stepAt(run, id);
      if ('lanes' in job) countAttempts(step, 1);
      if (job.kind === 'calls' && effectOf(run, step) === 'write') {
        raiseDoubt(step.record, true);
        setError(step.record, { type: 'in_doubt', message });
      }
      cutShort(run, step);
    }
  }
  for (const step of [...run.steps.values(), run.undoing ?? []].flat())
    if (step.record.phase.name === 'following') cutShort(run, step);
  abort(run, 'The workflow was ended in Temporal.');
  for (const revision of state.revising.splice(0))
    refuse(run, { ...revision, decision: 'revise' }, 'The run has ended.');
  for (let step = run.closing.pop(); step; step = run.closing.pop())
    if (!hasStepEnded(step.record)) endStep(run, step, 'cancelled');
  releasePlanLock(run);
  run.commands.length = 0;
  state.finishedAt = state.now;
  return run;
}

/** The step, and all that needs it or any step around it, as a round needs those before it. */
function redoFrom(start: Step | undefined): Set<Step> {
  const redo = new Set(start ? [start] : []);
  for (let seed: Step | null | undefined = start; seed; seed = seed.group.owner) {
    if (sequenceAround(seed)) for (const later of seed.group.steps.slice((seed.index ?? 0) + 1)) redo.add(later);
    if (seed.index !== undefined) continue;
    const dependents = new Map<string, Step[]>();
    for (const step of seed.group.steps) {
      for (const need of step.spec.needs)
        dependents
          .set(need, dependents.get(need) ?? [])
          .get(need)
          ?.push(step);
    }
    const reached: Set<Step> = new Set([seed]);
    for (const step of reached) for (const dependent of dependents.get(step.spec.id) ?? []) reached.add(dependent);
    for (const step of reached) if (step !== seed) redo.add(step);
  }
  return redo;
}

function redoFor(run: Run, { from }: Resume): Set<Step> {
  return redoFrom(from === undefined ? undefined : run.steps.get(from));
}

/** What the plan of a resume is checked against, or why there can be no such resume. */
export function resumeBaseline(run: Run, resume: Resume): Baseline | string {
  const { from, agent = false, inputs, spelling } = resume;
  if (inputs && agent) return 'Only a person may change the inputs of a run.';
  if (from !== undefined && agent) return 'Only a person may ask for a step to be redone.';
  if (from !== undefined && !run.steps.has(from)) return `The run has no step "${from}" to resume from.`;
  // Named plans are read afresh, so that mending one's file and resuming works.
  const baseline = { ...baselineFor(run, agent, redoFor(run, resume)), named: {}, ...(spelling && { spelling }) };
  return inputs ? { ...baseline, inputs: { ...baseline.inputs, ...inputs } } : baseline;
}

/** Gives what stands in the way, or nothing once the run is open again. */
export function reopen(run: Run, resume: Resume, revised: Revised, samePlan: boolean, now: number): Diagnostic[] {
  const { state } = run;
  const { by = null, reason = null, agent = false, verified } = resume;
  state.spent.idleMs += Math.max(0, now - (state.finishedAt ?? now));
  state.now = Math.max(state.now, now);
  const feedback = reason ?? state.verdict?.error?.message ?? null;
  const machineWritten = samePlan ? state.machineWritten : agent;
  const redo = redoFor(run, resume);
  const inputs = resume.inputs && (revised.inputs ?? { ...state.inputs, ...resume.inputs });
  const change = weighInputs(run, inputs ?? {}, redo);
  if (change.readers.size > 0) return refusalsOf(run, change);
  for (const step of change.startOver) redo.add(step);
  const stale = has(run, Rule.staleStepsRerun) ? staleIn(run, run.root, redo) : undefined;
  const proof = verified ? 'verified' : 'claimed';
  const draft = draftRevision(run, revised, { by, proof, feedback, machineWritten, samePlan, redo, stale, inputs });
  const conflicts = applyRevision(run, draft);
  if (conflicts.length > 0) return conflicts;
  Object.assign(state, {
    phase: 'executing',
    paused: false,
    ending: undefined,
    verdict: undefined,
    rollbackAborted: undefined,
    finishedAt: undefined,
  });
  state.refusedPlan &&= undefined;
  state.environment.storeId = revised.environment.storeId;
  reopenUndos(run);
  // What earlier executions held is not this one's to give back: each lock sees for itself when their writes are over.
  state.lockRequests &&= [];
  claimPlanLock(run);
  log(run, {
    type: 'run_resumed',
    by,
    ...(verified && { verified }),
    from: resume.from ?? null,
    ...(change.names.length > 0 && { inputs: change.names }),
  });
  warnOfStale(run, draft.merge.keptStale);
  if (has(run, Rule.keptWorkIsTold)) warnOfUndosInDoubt(run);
  return [];
}

function warnOfStale(run: Run, ids: string[]): void {
  for (const id of ids.slice(0, limits.staleWarnings)) {
    const redo = commandLine('resume', [run.state.runId], ['--from', id]);
    const more = id === ids[limits.staleWarnings - 1] && ids.length > limits.staleWarnings;
    const others = more ? ` So do ${ids.length - limits.staleWarnings} more steps.` : '';
    const message = `${id} ran after work that now runs again, and keeps its old result.${others} Once the run has ended, \`${redo}\` redoes it. With \`rerun: true\` a resume does that by itself.`;
    log(run, { type: 'warning', step_id: id, message });
  }
}

function warnOfUndosInDoubt(run: Run): void {
  for (const { id, record } of run.steps.values()) {
    const undo = record.ledger.undo?.record;
    if (!undo || !isInDoubt(undo) || !hasCompleted(record)) continue;
    const redo = commandLine('resume', [run.state.runId], ['--from', id]);
    const message = `Nobody knows whether ${id} was undone, and it keeps its result. If it was, abort, and redo it with \`${redo}\`.`;
    log(run, { type: 'warning', step_id: id, message });
  }
}

/** Hands over what was said to a run's stand-in while the run itself was being loaded. */
export function adoptSignals(run: Run, standIn: Run): void {
  const { decisions, paused, ending, keptEvents: events = [] } = standIn.state;
  for (const sent of events) {
    if (sent.token !== undefined && run.receipts.has(sent.token)) continue;
    run.state.lastEvent = (run.state.lastEvent ?? 0) + 1;
    keptEvents(run).push({ ...sent, order: run.state.lastEvent });
  }
  for (const decision of decisions) {
    if (decision.token !== undefined && run.receipts.has(decision.token)) continue;
    const { at, ...body } = decision;
    run.state.decisions.push(decision);
    if (decision.token !== undefined) run.receipts.set(decision.token, decision);
    log(run, { type: 'decision', ...body });
  }
  run.state.paused = paused;
  run.state.ending = ending;
  if (ending) drain(run, ending);
}
