/** A sub-plan: named, inline, or left to the planner. Its steps and inputs are checked as those of any plan are. */
import { z } from 'zod';
import { templatesIn } from '../check/expression-field.js';
import { anything } from '../check/shape.js';
import { goalOf } from '../compile-fields.js';
import type { CompiledPlan, Goal } from '../compiled.js';
import { asCheck, present } from '../field-rule.js';
import * as field from '../schema-fields.js';
import type { Step } from '../schema.js';
import type { Kind } from './kind.js';

export interface SubPlan extends z.infer<typeof field.subPlanFields> {
  steps?: Step[];
}

type PlanAction =
  { kind: 'plan'; name: string } | { kind: 'plan'; inline: CompiledPlan } | { kind: 'plan'; goal: Goal };

const subPlanRules = asCheck((plan, refuse, misspelt) => {
  if (plan.steps !== undefined || misspelt) return;
  if (plan.goal === undefined) refuse(null, 'A sub-plan needs "steps", or a "goal" for the planner.');
  else {
    for (const field of present(plan, ['id', 'inputs', 'order', 'lock', 'output'])) {
      refuse(field, `A sub-plan that the planner writes takes no "${field}".`, 'Give only "goal", or add "steps".');
    }
  }
});

function labelOf(action: PlanAction): string {
  if ('name' in action) return `plan ${action.name}`;
  return 'goal' in action ? 'plan (by the planner)' : 'plan';
}

export const plan: Kind<string | SubPlan, PlanAction> = {
  description: 'Action: run a named or inline sub-plan with `args` as inputs. With only a goal, the planner writes it.',
  details: [
    "**Output:** the sub-plan's `output`. It is part of the same run, with one report, one set of requests and one rollback.",
    "A sub-plan has `id`, `goal`, `inputs`, `steps`, `order`, `lock` and `output`, as a plan does, and takes all other settings from the run's plan. Its expressions read only its own inputs and steps. Sub-plans nest 8 deep.",
    "A name is that of a file in the config's [`plans`](config.md#plans) folder. It is read as the run starts or is resumed, so an edit changes no open run.",
    "`args` are held to the sub-plan's `inputs`: what is written is checked with the plan, and what an expression gives is checked before the step's gate, where a miss is `invalid_input`.",
    'The step ends when all its steps have, with the worst outcome among the required ones. Approving it approves none of them.',
    'A failure inside an optional or tolerated sub-plan stops only that sub-plan, whose `run_if: always` steps still run. Under `on_failure: continue`, only the steps that need the failed one are skipped.',
    'Given only a `goal`, the planner writes the sub-plan when the step is ready, with `args` as its inputs. Other steps go on, and no replan is spent. If the planner has no answer, a `replan` request opens for the step: revise it to have steps of its own.',
  ],
  schema: (steps) =>
    z.union([
      field.name,
      field.subPlanFields
        .extend({ steps: steps.optional().describe('The steps of the sub-plan.') })
        .check(subPlanRules),
    ]),
  spellings: (ofPlan) => ofPlan,
  refuses: ['retry', 'until', 'timeout', 'judge', 'undo', 'batch'],
  ignores: {},

  tools: () => [],
  plans: (value) => (typeof value === 'string' ? [{ name: value, path: [] }] : []),
  argsTool: () => undefined,
  *expressions(value, path, names, { inline }) {
    if (typeof value === 'string' || inline) return;
    // A criterion's `check` is left out: it reads the sub-plan, which is not written yet.
    for (const found of templatesIn(value.goal, [...path, 'goal'], names))
      if (found.path.at(-1) !== 'check') yield found;
  },
  check: () => undefined,
  output: () => anything,

  compile(value, { id, inline }, compilePlan) {
    if (inline) return { kind: 'plan', inline: compilePlan(inline) };
    if (typeof value === 'string') return { kind: 'plan', name: value };
    if (value.goal === undefined) throw new Error(`The schema let the sub-plan of ${id} pass with no steps or goal.`);
    return { kind: 'plan', goal: goalOf(value.goal) };
  },
  explain: (action) => ({
    label: labelOf(action),
    callee: null,
    tools: [],
    model: 'goal' in action ? 'planner' : undefined,
    takesSlot: true,
    mayCost: true,
    openEnded: 'goal' in action,
  }),
};
