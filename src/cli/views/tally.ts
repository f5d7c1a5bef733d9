import type { StepStatus } from '../../protocol.js';
import { count } from '../terminal/text.js';

export const urgent: StepStatus[] = [
  'needs_escalation',
  'awaiting_approval',
  'awaiting_input',
  'failed',
  'in_progress',
];
export const calm: StepStatus[] = ['rejected', 'cancelled', 'completed', 'skipped', 'pending'];

export function tally(amountOf: (status: StepStatus) => number): string {
  return [...urgent, ...calm]
    .map((status) => ({ status, amount: amountOf(status) }))
    .filter(({ amount }) => amount > 0)
    .map(({ status, amount }) => `${count(amount)} ${status}`)
    .join(', ');
}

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
