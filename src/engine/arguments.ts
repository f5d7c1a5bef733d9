import { expandArgs, expandText } from '../expression/index.js';
import { canonicalJson, type StepError } from '../protocol.js';
import { stepNames, tryField, type Evaluated } from './names.js';
import type { Run, Step } from './run.js';
import { hold } from './values.js';

/** The prompts of a model step are its arguments. */
function expandStep(run: Run, step: Step): Evaluated<ReturnType<typeof expandArgs>> {
  const { action, args = {} } = step.spec;
  const names = stepNames(run, step);
  if (action.kind !== 'llm') return tryField('args', () => expandArgs(args, names));
  const { prompt, system } = action;
  return tryField('llm', () => ({
    args: { prompt: expandText(prompt, names), ...(system !== undefined && { system: expandText(system, names) }) },
    secrets: [],
  }));
}

/** Gives the step its arguments, once: every attempt makes the same call. */
export function resolveArgs(run: Run, step: Step): StepError | null {
  const { record, spec } = step;
  if (record.args) return null;
  const frozen = step.undoes?.record.undoArgs;
  const resolved = frozen ? { value: frozen } : expandStep(run, step);
  if (resolved.error) return resolved.error;
  const { args, secrets } = resolved.value;
  const revision = run.state.revisions.length;
  // A service may take a key that it knows for the call that it knows, so another call needs another key.
  if (
    record.former &&
    record.generation !== revision &&
    canonicalJson(record.former) !== canonicalJson({ action: spec.action, args })
  ) {
    record.generation = revision;
    return resolveArgs(run, step);
  }
  const problem = hold(run, step, args, undefined);
  if (problem) return problem;
  record.args = args;
  if (secrets.length > 0) record.secrets = secrets;
  return null;
}
