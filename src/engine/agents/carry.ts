/**
 * What a revision makes of an agent's steps. What the model has heard stays as it heard it. A call that was undone is
 * not made again: it counts no more, and the model is told. Only `--from` takes a conversation back.
 */
import type { CompiledStep } from '../../plan/compiled.js';
import { canonicalJson } from '../../protocol.js';
import type { ActionOf } from '../kinds/kind.js';
import { carry, type Entry, hasRedo, type Merge } from '../revisions/merge.js';
import { supersededRecord } from '../revisions/restart.js';
import type { Step } from '../run/run.js';
import { errorOf, isInDoubt, needsAnswer } from '../steps/ledger.js';
import { someIn } from '../steps/outcomes.js';
import { hasCompleted, type Inside, statusOfStep, type StepRecord } from '../steps/record.js';
import { hasUndoneWork, isBusy } from '../steps/standing.js';
import { undosToTell } from './news.js';
import { planOf, refusalOf, underAgent } from './offer.js';
import { type AgentStep, choiceOf, isTurn, lastRound } from './rounds.js';

type AgentSpec = CompiledStep & { action: ActionOf<'agent'> };

/** Where the steps end that can stay: with the first turn that is redone, or with the round of the first such call. */
function endOfKept(merge: Merge, steps: Step[]): number {
  const first = steps.findIndex((step) => hasRedo(merge, step));
  const redone = steps[first];
  if (!redone) return steps.length;
  const next = isTurn(redone) ? first + 1 : steps.findIndex((step, at) => at > first && isTurn(step));
  return next < 0 ? steps.length : next;
}

function hasQuestion(step: Step): boolean {
  return someIn(step, (each) => needsAnswer(each.record) || isBusy(each));
}

/** It has an outcome that the model can be told. */
function isAnswered({ record }: Step): boolean {
  return ['completed', 'failed', 'rejected'].includes(statusOfStep(record)) && !record.attempt.fatal;
}

/** What an agent is told of an answer that was not accepted. */
export function objectionIn(record: StepRecord): NonNullable<Inside['refused']> {
  const { feedback, fed } = record.attempt;
  return { feedback: feedback ?? errorOf(record)?.message ?? 'Try again.', taint: fed };
}

/** An answer that was refused, or was given in another form, is not given again. */
function refusalToCarry({ spec, record }: AgentStep, steps: Step[], next: AgentSpec): Inside['refused'] {
  const last = steps.at(-1);
  if (!last || !isTurn(last) || !hasCompleted(last.record) || choiceOf(last).calls.length > 0) return undefined;
  const wasRefused = record.attempt.answeredIn === steps.filter(isTurn).length && errorOf(record) !== undefined;
  if (wasRefused) return objectionIn(record);
  const isSameForm = canonicalJson(spec.action.schema) === canonicalJson(next.action.schema);
  return isSameForm ? record.inside?.refused : { feedback: 'It must now have another form.' };
}

export function carrySteps(merge: Merge, agent: AgentStep, next: AgentSpec): Inside {
  const { state } = merge.run;
  const all = agent.inner?.steps ?? [];
  const end = endOfKept(merge, all);
  const steps = all.slice(0, end);
  const doubted = all.slice(end).find((step) => someIn(step, ({ record }) => isInDoubt(record)));
  if (doubted)
    merge.conflicts.push(`"${doubted.id}" holds a write in doubt. Resume it as it is and answer for that write first.`);
  const round = lastRound(steps);
  const unheard = new Set(round && [round.turn, ...round.calls]);
  // What the model chose rested on work that is gone.
  const isOverturned =
    undosToTell(steps).length > 0 || steps.some((step) => !step.record.leftOut && hasUndoneWork(step));
  const dropped = ({ spec, record }: Step): Entry => ({ spec, record: supersededRecord(record, state.now) });

  const entryOf = (step: Step): Entry => {
    const { spec, record } = step;
    const isRedone = hasRedo(merge, step);
    if (isTurn(step)) {
      const isSettled = !isRedone && (isBusy(step) || statusOfStep(record) === 'completed');
      return isSettled ? { spec, record } : carry(merge, step, underAgent(spec, next));
    }
    if (!isRedone && !(unheard.has(step) && hasQuestion(step))) {
      if (!unheard.has(step) || isAnswered(step)) return hasUndoneWork(step) ? dropped(step) : { spec, record };
      if (isOverturned) return dropped(step);
    }
    const fault = step.inner || isBusy(step) ? undefined : refusalOf(state, next.action, spec.action);
    return carry(merge, step, fault && !spec.fault ? { ...spec, fault, digest: '' } : spec);
  };
  const entries = steps.map(entryOf);
  const refused = steps.some((step) => hasRedo(merge, step)) ? undefined : refusalToCarry(agent, steps, next);
  return { plan: planOf(entries.map(({ spec }) => spec)), children: entries.map(({ record }) => record), refused };
}
