import { expandArgs } from '../expression/index.js';
import type { StepError } from '../protocol.js';
import { stepNames, tryField } from './names.js';
import type { Run, Step } from './run.js';
import { hold } from './values.js';

/** Gives the step its arguments, once: every attempt makes the same call. */
export function resolveArgs(run: Run, step: Step): StepError | null {
  const { record, spec } = step;
  if (record.args) return null;
  const resolved = tryField('args', () => expandArgs(spec.args ?? {}, stepNames(run, step)));
  if (resolved.error) return resolved.error;
  const problem = hold(run, step, resolved.value.args, undefined);
  if (!problem) record.args = resolved.value.args;
  return problem;
}
