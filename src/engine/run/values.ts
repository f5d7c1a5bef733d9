/** Keeps the values of a run within their limits. */
import { limits, mebibytes } from '../../limits/versioned.js';
import type { Json, StepError } from '../../protocol.js';
import { resultOf, setOutput } from '../steps/ledger.js';
import type { Run, Step } from './run.js';

/** Values that expressions wrap again and again must still be shallow enough to write as JSON. */
const deepest = 4 * limits.nestingDepth;

/** About the length of a value's JSON text, or Infinity once that passes `most` or the value is too deep. */
export function sizeOf(value: unknown, most: number = limits.runValueBytes, depth = 0): number {
  if (value === undefined) return 0;
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 5;
  if (depth > deepest) return Infinity;
  let size = 2;
  if (!Array.isArray(value)) for (const key of Object.keys(value)) size += key.length + 3;
  const inside: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (const inner of inside) {
    size += sizeOf(inner, most - size, depth + 1) + 1;
    if (size > most) return Infinity;
  }
  return size;
}

function overflow(run: Run, growth: number): StepError | null {
  if (run.tally.bytes + growth <= limits.runValueBytes) return null;
  const message = `The run would hold more than ${mebibytes(limits.runValueBytes)} of values, or one nested too deep. Pass large data by path or URL.`;
  return { type: 'limit', message };
}

export function wouldOverflow(run: Run, value: Json | undefined): StepError | null {
  return overflow(run, sizeOf(value));
}

/** Charges the run for `value` in place of `former`. If that would pass the limit, it charges nothing and says so. */
export function charge(
  run: Run,
  { record }: Step,
  value: Json | undefined,
  former: Json | undefined,
): StepError | null {
  const growth = sizeOf(value) - sizeOf(former);
  const problem = overflow(run, growth);
  if (problem) return problem;
  run.tally.bytes += growth;
  record.bytes = (record.bytes ?? 0) + growth;
  return null;
}

export function keepOutput(run: Run, step: Step, output: Json): StepError | null {
  const problem = charge(run, step, output, resultOf(step.record).output);
  if (!problem) setOutput(step.record, output);
  return problem;
}
