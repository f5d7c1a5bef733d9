import { expandArgs } from '../../expression/index.js';
import type { JsonObject, StepError } from '../../protocol.js';
import { stepNames, tryField, type Evaluated } from '../run/names.js';
import type { Run, Step } from '../run/run.js';
import { charge } from '../run/values.js';
import { callText } from './call-text.js';
import { renewKey } from './ledger.js';

function expandStep(run: Run, step: Step): Evaluated<ReturnType<typeof expandArgs>> {
  const { args = {} } = step.spec;
  const names = stepNames(run, step);

  return step.kind.expandArgs?.(run, step, names) ?? tryField('args', () => expandArgs(args, names));
}

/** Gives the step its arguments, once: every retry makes the same call. */
export function resolveArgs(run: Run, step: Step): StepError | null {
  const { record, spec } = step;
  const { attempt, ledger } = record;
  if (attempt.args) return null;
  const fixed = step.undoes?.record.ledger.undo?.fixed;
  const resolved = fixed ? { value: fixed } : expandStep(run, step);
  if (resolved.error) return resolved.error;
  const { args, secrets } = resolved.value;
  const revision = run.state.revisions.length;
  // Another call needs another key, and the arguments may read it.
  if (
    ledger.call &&
    ledger.generation !== revision &&
    callText(ledger.call) !== callText({ action: spec.action, args })
  ) {
    renewKey(record, revision);
    return resolveArgs(run, step);
  }
  const problem = charge(run, step, args, undefined);
  if (problem) return problem;
  attempt.args = args;
  if (secrets.length > 0) attempt.secrets = secrets;
  return null;
}

/** They are worked out afresh when the step next needs them. */
export function dropArgs(run: Run, step: Step): void {
  const { attempt } = step.record;
  charge(run, step, undefined, attempt.args);
  attempt.args = attempt.secrets = undefined;
}

export function editedArgs({ record }: Step, changes: JsonObject): JsonObject {
  return { ...record.attempt.args, ...changes };
}

export function editArgs(run: Run, step: Step, changes: JsonObject): void {
  const { attempt } = step.record;
  const args = editedArgs(step, changes);
  charge(run, step, args, undefined);
  attempt.plannedArgs ??= attempt.args;
  attempt.args = args;
  // What a decision gives is data, even where it looks like a reference to a secret.
  attempt.secrets &&= attempt.secrets.filter(({ path }) => !Object.hasOwn(changes, String(path[0])));
}
