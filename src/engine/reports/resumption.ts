/** Tells what a resume or a revision has done to a run, by comparing its steps with those that it had before. */
import type { Fates, StepAgain } from '../../protocol/trial.js';
import type { Run, Step } from '../run/run.js';
import { isInDoubt, landedOf } from '../steps/ledger.js';
import { effectOf, toolOf } from '../steps/moves.js';
import {
  hasCompleted,
  hasStepEnded,
  isSuperseded,
  isUnderWay,
  isUndone,
  statusOfStep,
  type StepRecord,
} from '../steps/record.js';

export interface StepBefore extends Pick<StepAgain, 'id' | 'tool' | 'was' | 'undone'> {
  parent: string | undefined;
  hasWritten: boolean;
  wasInDoubt: boolean;
}

/** Its own write has taken effect, and was not undone. */
export function hasStandingWrite(run: Run, step: Step): boolean {
  const { record, inner } = step;
  const stands = (hasCompleted(record) || landedOf(record) !== undefined) && !isUndone(record);
  return stands && !inner && effectOf(run, step) !== 'read';
}

export function stepsBefore(run: Run): StepBefore[] {
  return [...run.steps.values()]
    .filter(({ record }) => !isSuperseded(record))
    .map((step) => {
      const { id, spec, record, group } = step;
      const undone = isUndone(record) || undefined;
      return {
        id,
        tool: toolOf(spec),
        was: statusOfStep(record),
        undone,
        parent: group.owner?.id,
        hasWritten: hasStandingWrite(run, step),
        wasInDoubt: isInDoubt(record),
      };
    });
}

function isUnsettled(record: StepRecord): boolean {
  return isInDoubt(record) || landedOf(record)?.state === 'unsettled';
}

/** `run` has just been revised. A step that starts over has no steps inside it yet, and will make them anew. */
export function stepsAfter(run: Run, before: StepBefore[]): Fates & { again: StepAgain[] } {
  const fates: Fates = { kept: [], rerun: [], added: [], dropped: [], under_way: [], in_doubt: [] };
  const again = new Map<string, StepAgain>();
  const changes = new Set(run.state.revisions.at(-1)?.changed);
  for (const { id, tool, was, undone, parent = '', hasWritten, wasInDoubt } of before) {
    const step = run.steps.get(id);
    const record = step?.record;
    const isGone = record ? isSuperseded(record) : !again.has(parent) || run.steps.get(parent)?.inner !== undefined;
    const stays = record !== undefined && (hasStepEnded(record) || isUnderWay(record));
    if (isGone || stays) {
      (isGone ? fates.dropped : fates.kept).push(id);
      if (record && isUnderWay(record)) fates.under_way.push(id);
      if (wasInDoubt) fates.in_doubt.push(id);
      continue;
    }
    const in_doubt = record !== undefined && isUnsettled(record);
    const repeats_write = hasWritten && !in_doubt;
    const changed = changes.has(id) || undefined;
    again.set(id, { id, tool: step ? toolOf(step.spec) : tool, was, changed, undone, repeats_write, in_doubt });
  }
  const known = new Set(before.map(({ id }) => id));
  for (const { id, spec, record } of run.steps.values()) {
    if (known.has(id) || isSuperseded(record)) continue;
    const in_doubt = isUnsettled(record);
    // It had been left out, and counts again as it ended.
    if (hasStepEnded(record)) fates.kept.push(id);
    else again.set(id, { id, tool: toolOf(spec), was: 'pending', added: true, repeats_write: false, in_doubt });
  }
  for (const { id, added, in_doubt } of again.values()) {
    (added ? fates.added : fates.rerun).push(id);
    if (in_doubt) fates.in_doubt.push(id);
  }
  return { ...fates, again: [...again.values()] };
}
