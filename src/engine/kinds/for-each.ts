/** A `for_each` step as a whole. Its instances are steps of its action's kind. */
import { analyseExpression, evaluate, expand, hasExpression } from '../../expression/index.js';
import type { CompiledStep } from '../../plan/compiled.js';
import { shorten } from '../../protocol/safe-text.js';
import { canonicalJson, type Json } from '../../protocol.js';
import { insideOf, listOf, union } from '../guard/flow.js';
import { carryInstance } from '../revisions/merge.js';
import { stepNames, tryField } from '../run/names.js';
import { actionKindOf, invariant, type Run, type Step } from '../run/run.js';
import { newGroup } from '../run/tree.js';
import { charge } from '../run/values.js';
import { endForChild, openStep, tooMany } from '../steps/children.js';
import { failStep } from '../steps/failure.js';
import { endStep } from '../steps/moves.js';
import { tolerates } from '../steps/outcomes.js';
import { hasStepEnded, type StepRecord } from '../steps/record.js';
import { hasUndoneWork } from '../steps/standing.js';
import { has, Rule } from '../versions/rules.js';
import type { Kind } from './kind.js';

function open(run: Run, step: Step): void {
  if (step.inner) return openStep(run, step, 0);
  const { list } = invariant(step.spec.forEach, `the list of ${step.id}`);
  const names = stepNames(run, step);
  const found = tryField('for_each', () => (typeof list === 'string' ? evaluate(list, names) : expand(list, names)));
  if (found.error) return failStep(run, step, found.error);
  const items = found.value;
  if (!Array.isArray(items)) {
    const message = `In \`for_each\`: ${shorten(JSON.stringify(items), 100)} is not a list.`;
    return failStep(run, step, { type: 'expression', message });
  }
  const problem = tooMany(run, items.length) ?? charge(run, step, items, undefined);
  if (problem) return failStep(run, step, problem);
  step.record.inside = { items };
  openStep(run, step, items.length);
}

function itemOf({ group, index }: Step): Json {
  return group.owner?.record.inside?.items?.[index ?? -1] ?? null;
}

/** The losses that stand, such as rejections, count against the loop's `tolerate` as it now is. */
function recounted(instances: StepRecord[], loop: CompiledStep): StepRecord[] {
  let lost = 0;
  return instances.map((record) => {
    if (!record.attempt.loss) return record;
    const loss = tolerates(loop, ++lost, instances.length) ? 'tolerated' : 'counted';
    return hasStepEnded(record) ? { ...record, attempt: { ...record.attempt, loss } } : record;
  });
}

function listReadsUndoneWork({ spec, group }: Step): boolean {
  const list = spec.forEach?.list ?? [];
  const readsSteps =
    typeof list === 'string'
      ? analyseExpression(list).references.some(({ name }) => name === 'steps')
      : hasExpression(canonicalJson(list));
  return readsSteps && spec.needs.flatMap((id) => group.scope.steps.get(id) ?? []).some(hasUndoneWork);
}

export const forEach: Kind = {
  begin: open,
  timer: open,
  preview: (run, step) => actionKindOf(run, step.spec).preview(run, step),
  gateName: () => undefined,
  editable: null,
  // `instances` has the items.
  taint: (run, step) => union([insideOf(run, step), listOf(run, step)]),
  children: {
    instances: {
      names: (instance) => ({ item: itemOf(instance) }),
      describe: (instance) => ({ item: itemOf(instance) }),
    },
    group: (_, step) => newGroup(step, step.group.scope, step.spec.forEach?.concurrency ?? Infinity),
    ended(run, step) {
      if (!endForChild(run, step)) endStep(run, step, 'completed');
    },
    carry: (merge, step, inner, next) => ({
      fits:
        canonicalJson(next.forEach?.list) === canonicalJson(step.spec.forEach?.list) &&
        !(has(merge.run, Rule.undoneLoopsStartOver) && listReadsUndoneWork(step)),
      goesOn: true,
      merge() {
        const instances = inner.steps.map((instance) => carryInstance(merge, instance, next));
        return { ...step.record.inside, children: recounted(instances, next) };
      },
    }),
  },
};
