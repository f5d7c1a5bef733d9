/** `rerun` lets finished work run again, so only a person may set it. */
import { changedFields } from '../../protocol/step-changes.js';
import type { Diagnostic, JsonObject } from '../../protocol.js';
import type { CompiledPlan } from '../compiled.js';
import { makeDiagnostic } from '../diagnostic.js';
import { quote } from '../wording.js';
import { currentSteps, placedSteps } from './addresses.js';

/** Refuses each step with `rerun` in the answer of a planner or an agent, unless `current` has it just so. */
export function checkReruns(answer: CompiledPlan, current: JsonObject): Diagnostic[] {
  const asked = placedSteps(answer).filter(({ step }) => step.rerun);
  if (asked.length === 0) return [];
  const steps = currentSteps(current);
  return asked.flatMap(({ address, step, path }) => {
    const before = steps.get(address)?.rerun && steps.get(address);
    if (before && changedFields(before, step).length === 0) return [];
    const message = before
      ? `Only a person may change ${quote(address)} while it has "rerun".`
      : `Only a person may set "rerun" on ${quote(address)}.`;
    const hint = before ? 'List the step as it was, or leave "rerun" out.' : 'Leave "rerun" out.';
    return [makeDiagnostic('schema', [...path, 'rerun'], message, hint)];
  });
}
