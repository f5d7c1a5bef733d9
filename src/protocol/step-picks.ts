/** Which steps of a long run are shown first. */
import type { StepReport, StepStatus } from './report.js';

/** `varied` has some of each status, for a person. `urgent` has failures, then requests, then the latest results. */
export type StepPick = 'listed' | 'varied' | 'urgent';

type Ranked = StepReport & { excused?: true };

/** What an agent has got over is no more urgent than what it has done. */
function standingOf({ status, excused }: Ranked): StepStatus {
  return excused ? 'completed' : status;
}

export const urgent: StepStatus[] = [
  'needs_escalation',
  'awaiting_approval',
  'awaiting_input',
  'failed',
  'in_progress',
];
export const calm: StepStatus[] = ['rejected', 'cancelled', 'completed', 'skipped', 'pending'];

/** The groups take turns, so that a thousand failures do not hide the one step that waits. */
export function inTurns<Item>(groups: Iterable<Item>[], most: number): Item[] {
  const chosen: Item[] = [];
  const queue = groups.map((group) => group[Symbol.iterator]());
  for (const group of queue) {
    if (chosen.length >= most) break;
    const next = group.next();
    if (next.done) continue;
    chosen.push(next.value);
    queue.push(group);
  }
  return chosen;
}

function varied(steps: StepReport[], most: number): StepReport[] {
  const group = (status: StepStatus): StepReport[] => {
    const found = steps.filter((step) => standingOf(step) === status);
    return status === 'completed' ? found.reverse() : found;
  };
  return [urgent, calm].flatMap((statuses) => inTurns(statuses.map(group), most));
}

const urgency: Record<StepStatus, number> = {
  failed: 0,
  rejected: 0,
  needs_escalation: 0,
  awaiting_approval: 1,
  awaiting_input: 1,
  in_progress: 2,
  completed: 3,
  cancelled: 4,
  skipped: 4,
  pending: 4,
};

/** Lower is more urgent. Of completed steps, the last ones hold the results. */
export function urgencyOf(step: Ranked, index: number): number {
  if (step.superseded) return urgency.pending;
  const status = standingOf(step);
  return urgency[status] + (status === 'completed' ? 1 / (index + 2) : 0);
}

function byUrgency(steps: StepReport[]): StepReport[] {
  return steps
    .map((step, index) => ({ step, rank: urgencyOf(step, index) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ step }) => step);
}

/** The steps from one place in a pick to another, in listed order. */
export function pickSteps<Step extends StepReport>(steps: Step[], pick: unknown, from: number, to: number): Step[] {
  if (pick !== 'varied' && pick !== 'urgent') return steps.slice(from, to);
  const chosen = new Set((pick === 'varied' ? varied(steps, to) : byUrgency(steps)).slice(from, to));
  return steps.filter((step) => chosen.has(step));
}
