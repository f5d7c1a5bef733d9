/** The span of a run that has ended, from what it archives. */
import type { SavedRun } from '../engine/run/state.js';
import type { ArchivedState, RunEvent } from '../protocol.js';
import type { SpanFacts } from './spans.js';

export interface EndedRun {
  runId: string;
  startedAt: number;
  finishedAt: number;
  planId: string;
  attributes: SpanFacts['attributes'];
}

export function endedRun({ saved }: ArchivedState): EndedRun {
  // A local activity is given it by a workflow of this same build.
  const { runId, startedAt, now, finishedAt = now, plan, verdict, spent } = (saved as SavedRun).run;
  const attributes = {
    'dplan.plan.id': plan.root.id,
    'dplan.status': verdict?.status,
    'dplan.run.tokens': spent.tokens,
    'dplan.run.cost_usd': spent.costUsd,
    'error.type': verdict?.error?.type,
  };
  return { runId, startedAt, finishedAt, planId: plan.root.id, attributes };
}

/** A span that has been sent cannot be changed, so each ending after the first has one of its own, under the root. */
export function runSpan(
  run: EndedRun,
  events: RunEvent[],
): SpanFacts & { start: number; end: number; isRoot: boolean } {
  const hasEndedBefore = events.filter(({ type }) => type === 'run_ended').length > 1;
  const resumed = hasEndedBefore ? events.findLast(({ type }) => type === 'run_resumed') : undefined;
  return {
    name: `${resumed ? 'resume' : 'run'} ${run.planId}`,
    attributes: run.attributes,
    start: resumed ? Date.parse(resumed.at) : run.startedAt,
    end: run.finishedAt,
    isRoot: !resumed,
  };
}
