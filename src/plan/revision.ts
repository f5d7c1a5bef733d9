/** Makes a whole plan of an answer, and holds it to what the run has done. */
import { changedFields, finishedStepRefusal } from '../protocol/step-changes.js';
import {
  type Baseline,
  changedStep,
  type Diagnostic,
  isError,
  isJsonObject,
  type JsonObject,
  own,
} from '../protocol.js';
import type { NamedPlans } from './check/catalog.js';
import { type CheckContext, checkPlan, type CheckResult } from './check/plan.js';
import { checkReruns } from './check/reruns.js';
import type { CheckedPlan, CompiledPlan, CompiledStep } from './compiled.js';
import { makeDiagnostic, PlanError } from './diagnostic.js';
import { importPlan } from './dialects/index.js';
import { mergedInputs } from './inputs/declarations.js';
import { pathAsWritten } from './normalise.js';
import { changedNumbers } from './numbers.js';
import { formatPath, parsePath, type Path } from './path.js';
import { readDocument } from './read/document.js';
import { describeValue, quote } from './wording.js';

type Context = CheckContext & { plans: NamedPlans };

export function saysDone(answer: unknown): answer is JsonObject {
  return isJsonObject(answer) && answer.done === true;
}

export function checkAnswer(answer: unknown, baseline: Baseline, context: Context): CheckResult {
  try {
    const imported = importPlan(answer, { planner: context.planner, revises: baseline });
    if (!imported) return checkNative(answer, baseline, context);
    const native = { ...baseline, spelling: { ...baseline.spelling, plan: [] } };
    const { diagnostics: found, checked, inputs } = checkNative(imported.plan, native, context);
    const diagnostics = [...imported.report(found), ...changedNumbers(baseline.spelling?.plan ?? [])];
    return { diagnostics, checked: diagnostics.some(isError) ? null : checked, inputs };
  } catch (error) {
    if (error instanceof PlanError) return { diagnostics: error.diagnostics, checked: null };
    throw error;
  }
}

function checkNative(answer: unknown, baseline: Baseline, given: Context): CheckResult {
  const context = {
    ...given,
    inputs: baseline.inputs,
    spelling: baseline.spelling,
    kept: baseline.kept,
    plans: pinned(baseline.named, given.plans),
  };
  if (saysDone(answer)) return checkDone(answer, baseline, context);
  const result = baseline.bound
    ? checkMachineWritten(answer, baseline, context)
    : checkPlan(wholePlan(answer, baseline), context);
  if (!result.checked) return result;
  const { root } = result.checked;
  const faults = [
    ...changedSteps(result.checked, baseline, Array.isArray(answer) ? { steps: answer } : answer),
    ...(baseline.bound ? checkReruns(root, baseline.source) : []),
    ...windowFaults(root, baseline),
  ];
  return faults.length > 0 ? refused(...faults) : result;
}

function refused(...diagnostics: Diagnostic[]): CheckResult {
  return { diagnostics, checked: null };
}

/** An edit of a named plan's file never changes a run that has read it. */
function pinned(named: Baseline['named'], plans: NamedPlans): NamedPlans {
  return {
    advice: plans.advice,
    names: () => [...new Set([...Object.keys(named), ...plans.names()])],
    read(name) {
      const value = own(named, name);
      if (value === undefined) return plans.read(name);
      return {
        value,
        file: name,
        text: '',
        numbers: [],
        diagnostics: [],
        locate: (all) => all.map((one) => ({ ...one, file: name })),
      };
    },
  };
}

function wanted({ window }: Baseline): string {
  const steps = 'Answer {"steps": [{"id": "a", "tool": "NAME", "args": {}}]}';
  return window === null ? `${steps}.` : `${steps}, or {"done": true, "output": …} if the goal is met.`;
}

function wholePlan(answer: unknown, { source }: Baseline): unknown {
  if (!isJsonObject(answer)) return answer;
  return { ...answer, id: source.id, inputs: mergedInputs(source.inputs, answer.inputs) };
}

function checkMachineWritten(answer: unknown, baseline: Baseline, context: Context): CheckResult {
  if (Array.isArray(answer)) return checkOver(baseline.source, { steps: answer }, context);
  if (isJsonObject(answer) && answer.steps !== undefined) return checkOver(baseline.source, answer, context);
  const unreadable = typeof answer === 'string' ? readDocument(answer, null).diagnostics : [];
  const found = isJsonObject(answer) ? 'has no "steps"' : `is ${describeValue(answer)}`;
  return refused(
    makeDiagnostic('schema', [], `The answer is not a plan: it ${found}.`, wanted(baseline)),
    ...unreadable,
  );
}

function checkDone({ steps, output }: JsonObject, baseline: Baseline, context: Context): CheckResult {
  if (baseline.window === null) {
    const message = '"done" is only for a rolling plan that has run out of steps. This run needs a plan.';
    return refused(makeDiagnostic('schema', ['done'], message, wanted(baseline)));
  }
  const kept = new Set<unknown>(baseline.kept);
  if (Array.isArray(steps) && steps.some((step) => !isJsonObject(step) || !kept.has(step.id))) {
    const hint = 'Leave "done" out until these steps have run.';
    return refused(makeDiagnostic('schema', ['done'], 'The answer says "done" and also adds steps.', hint));
  }
  return checkOver(baseline.source, { steps: [], output }, context);
}

/** With no new output the old one stays, unless it reads a step that is gone. */
function checkOver(
  source: JsonObject,
  { steps, output }: { steps?: unknown; output?: unknown },
  context: Context,
): CheckResult {
  const plan = { ...source, steps, output };
  if (output !== undefined) return checkPlan(plan, context);
  const result = checkPlan({ ...plan, output: source.output }, context);
  const stale = result.diagnostics.some(({ path, file }) => file === null && parsePath(path)[0] === 'output');
  return stale ? checkPlan(plan, context) : result;
}

function changedSteps({ root, named }: CheckedPlan, baseline: Baseline, written: unknown): Diagnostic[] {
  const locked = new Map(baseline.locked);
  const finished = new Map(baseline.finished);
  const parents = new Set(
    [...locked.keys(), ...finished.keys()].flatMap((address) =>
      [...address.matchAll(/\//g)].map(({ index }) => address.slice(0, index)),
    ),
  );

  /** A named plan's steps are not in the answer, so their faults stand at `namedAt`, where it is named. */
  function within(plan: CompiledPlan, prefix: string, base: Path, namedAt?: Path): Diagnostic[] {
    return plan.steps.flatMap((step, index) => {
      const { id, digest, action } = step;
      const address = prefix + id;
      const path = [...base, 'steps', index];
      if ((locked.get(address) ?? digest) !== digest) {
        const message = `${quote(address)} has completed, or has a call in flight or in doubt, and cannot be changed.`;
        return [changedStep(formatPath(namedAt ?? path), message)];
      }
      const before = finished.get(address);
      const fields = before ? changedFields(before, step) : [];
      if (fields[0] !== undefined) {
        const place = namedAt ?? pathAsWritten(written, [...path, ...pathIn(step, fields[0].split('.'))]);
        return [changedStep(formatPath(place), finishedStepRefusal(address, fields))];
      }
      if (!parents.has(address)) return [];
      const inner = [...path, action.kind];
      if ('inline' in action) return within(action.inline, `${address}/`, inner, namedAt);
      const included = action.kind === 'plan' && 'name' in action && own(named, action.name);
      return included ? within(included.plan, `${address}/`, inner, namedAt ?? inner) : [];
    });
  }

  return within(root, '', []);
}

/** Turns a place like `plan.steps.charge.args` into a path. That of a step which is gone ends at the list. */
function pathIn({ action }: CompiledStep, keys: string[]): Path {
  const [field = '', list, id, ...rest] = keys;
  if (!('inline' in action) || list !== 'steps') return keys;
  const index = action.inline.steps.findIndex((step) => step.id === id);
  const inner = action.inline.steps[index];
  return inner ? [field, list, index, ...pathIn(inner, rest)] : [field, list];
}

function windowFaults({ steps }: CompiledPlan, baseline: Baseline): Diagnostic[] {
  const { bound, window } = baseline;
  if (!bound || window === null) return [];
  const kept = new Set(baseline.kept);
  const added = steps.filter(({ id }) => !kept.has(id)).length;
  if (added === 0)
    return [makeDiagnostic('schema', ['steps'], 'The answer adds no step with a new id.', wanted(baseline))];
  if (added <= window) return [];
  const message = `The answer adds ${added} steps, and a round may add at most ${window}.`;
  return [makeDiagnostic('limit', ['steps'], message, 'Leave the rest for the next round.')];
}
