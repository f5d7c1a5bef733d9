/** A step's idempotency key. steps/keys.ts sees to it that one serves only one call. */
import { fnv1a } from '../../protocol/fnv1a.js';
import { own } from '../../protocol.js';
import type { Run, Step } from './run.js';
import type { RunState } from './state.js';

/** The last revision that made the step, or one around it, new work. */
export function generationOf({ record, group: { owner } }: Step): number {
  return Math.max(record.ledger.generation ?? 0, owner ? generationOf(owner) : 0);
}

export function keyGeneration(step: Step): number {
  return Math.max(step.record.ledger.generation ?? 0, generationOf(step.undoes ?? step));
}

/** Short and plain whatever the step's address is, since services bound the keys that they take. */
export function idempotencyKey(run: Run, step: Step): string {
  const { undoes } = step;
  const generation = keyGeneration(step);
  const { seed, sharing } = run.state;
  const spent = sharing?.spentKeys && own(sharing.spentKeys, step.id);
  const name = undoes ? `undo ${step.id}` : spent ? `${step.id} ${spent}` : step.id;
  return `${seed}-${fnv1a(name)}${generation > 0 ? `-${generation}` : ''}`;
}

/** Takes the keys of a run out of a text, so that two steps which pass their keys on can be seen to make one call. */
export function withoutKeys({ seed }: RunState, text: string): string {
  const [before, ...after] = text.split(`${seed}-`);
  return [before, ...after.map((part) => part.replace(/^[\da-f]{16}(-\d+)?/, ''))].join(seed);
}
