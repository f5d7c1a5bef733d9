import { calm, urgent } from '../../protocol/step-picks.js';
import type { StepStatus } from '../../protocol.js';
import { count } from '../terminal/text.js';

type Amounts = (status: StepStatus) => number;

function listed(amountOf: Amounts): string {
  return [...urgent, ...calm]
    .map((status) => ({ status, amount: amountOf(status) }))
    .filter(({ amount }) => amount > 0)
    .map(({ status, amount }) => `${count(amount)} ${status}`)
    .join(', ');
}

/** The excused are among the amounts. They stand apart, so that they do not pass for the run's own failures. */
export function tally(amountOf: Amounts, excusedOf: Amounts): string {
  const excused = listed(excusedOf);
  return listed((status) => amountOf(status) - excusedOf(status)) + (excused && `; in agents' calls: ${excused}`);
}
