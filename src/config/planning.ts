/** The `planner` and `judge` sections. */
import { z } from 'zod';
import { analyseExpression, parseDuration } from '../expression/index.js';
import { ruleNames } from '../plan/check/expressions.js';
import { rulesOf } from '../plan/compile.js';
import { count, glob, positiveDuration, ruleSchema } from '../plan/schema-fields.js';
import type { Rule } from '../protocol.js';
import { checkReads, inAnyCase, markdown, oneOrMore, referencesIn, text } from './fields.js';

export type PlannerConfig = ({ tool: string; model?: undefined } | { model: string; tool?: undefined }) & {
  /** Like `maxTokens`, it bounds one planning with all its repairs. */
  timeoutMs: number;
  maxTokens: number;
  instructions?: string;
  /** Globs. Without them it is offered every tool that the policy allows. */
  tools?: string[];
};

export interface JudgeConfig {
  /** Unless it is set, the default model judges, if there is one. */
  model?: string;
  rules: Rule[];
  minConfidence: number;
}

const aboutTool = {
  description: 'In place of `model`: a tool that the policy does not deny. Calling it needs no approval.',
  details: markdown(
    "The tool's arguments are the feedback context. With `input: { type: 'object' }` it gets every field. With a",
    'closed schema, such as a plain `z.object`, it gets those that it declares, in the items of lists too. A',
    '`replan` request holds the same as `context`, with long results cut and no schemas.',
    '',
    '- `reason`: `failure`, `rolling`, or `initial` when there are no steps yet.',
    '- `plan`, `plan_id` and `revision`: the current plan. For a goal step, `plan` is null and `plan_id` is the',
    "step's id.",
    '- `goal`: text, or an object if it has criteria or constraints.',
    '- `context`: the inputs that the plan can read, which for a goal step are its `args`.',
    "- `feedback`: the error's message, or what the judge said.",
    '- `completed_steps`: each `{id, description, result}`, also from inside an unfinished parent.',
    '- `failed_steps`: each `{id, description, error, attempts}`.',
    '- `rejected_steps`: each `{id, description}`.',
    '- `written_plans`: by step, any unfinished sub-plans that it wrote for goals.',
    '- `tools`: `{name, description, effect, input, output, gates, literal}` of each tool that it may use.',
    '- `instructions`: `planner.instructions`, or null.',
    '- `window`: the most steps that a rolling round may add, or null.',
    '- `diagnostics`: what was wrong with its last answer.',
    '',
    'It returns one of these, as a value or as JSON or YAML text, alone or in one fenced block:',
    '',
    '- `{steps, output}`, or a list of steps: the next plan. Other fields are ignored. Without `output`, the old',
    'one stays unless it reads a step that is gone.',
    '- `{done: true, output}`: a rolling plan has met its goal.',
    '- `{give_up: reason}`: ask a person.',
  ),
};

const aboutTools = {
  description: 'The tools that it is offered. `*` matches any characters. Default: all that the policy allows.',
  details: markdown(
    "A plan that uses another, in an `undo` or an agent's `tools` too, goes back for repair. The planner may still",
    'call a named plan, and list a step of the current plan as it was. People and outside agents are bound only by',
    'the policy.',
    '',
    "Tools get 32,768 characters of a model's prompt. If they do not fit, schemas go to those in the current plan",
    'and those that best match the goal, by English word stems. Others get a name and a short description while',
    'there is room. The model may then look up names or phrases three times in a planning, for the five best',
    'matches of each, in 16,384 characters. A lookup uses up no repair. A repair shows the schemas of the tools in',
    'the refused answer, and on another worker starts its lookups afresh.',
  ),
};

export const plannerSchema = z
  .strictObject({
    model: text.optional().describe('A name under `models`.'),
    tool: text.optional().meta(aboutTool),
    instructions: text.optional().describe('Your own words for the planner, such as house rules.'),
    tools: oneOrMore(glob).optional().meta(aboutTools),
    timeout: positiveDuration
      .default('5m')
      .meta({ title: 'duration', description: 'The longest time for one planning, repairs included.' }),
    max_tokens: count
      .default(50_000)
      .describe(
        'The most model tokens for one planning. Each repair and lookup sends the whole prompt again, so raise it ' +
          'if you have many tools.',
      ),
  })
  .transform(({ model, tool, timeout, max_tokens, ...guidance }, ctx): PlannerConfig => {
    const bounds = { timeoutMs: parseDuration(timeout) ?? 0, maxTokens: max_tokens };
    if (model !== undefined && tool === undefined) return { model, ...bounds, ...guidance };
    if (tool !== undefined && model === undefined) return { tool, ...bounds, ...guidance };
    const hint = 'Write planner: { model: default }, or planner: { tool: my.planner }.';
    ctx.addIssue({ code: 'custom', message: 'A planner has either a "model" or a "tool".', params: { hint } });
    return z.NEVER;
  });

const rule = ruleSchema
  .extend({ action: inAnyCase(ruleSchema.shape.action) })
  .superRefine(({ when, feedback = '' }, ctx) => {
    checkReads(ruleNames, () => analyseExpression(String(when)).references, ['when'], ctx);
    checkReads(ruleNames, () => referencesIn(feedback), ['feedback'], ctx);
  });

const aboutModel = {
  description:
    'The model that judges where no rule matches. Default: `default`. Without one, a step that needs its ' +
    'judgment escalates.',
  details: markdown(
    "It sees the goal, the criteria, the step's arguments, and its error or its output, which is cut in the middle",
    'to 49,152 characters.',
  ),
};

export const judgeSchema = z
  .strictObject({
    model: text.optional().meta(aboutModel),
    rules: z
      .array(rule)
      .default([])
      .meta({
        title: 'list of rules',
        description:
          "Written like [a plan's](plan.md#judge), and tried before those. They read only `output`, `success`, " +
          '`error`, `error_type`, `step`, `goal` and `inputs`.',
      }),
    min_confidence: z
      .number()
      .min(0)
      .max(1)
      .default(0.7)
      .describe("The least confidence, from 0 to 1, at which a model's judgment counts."),
  })
  .transform(({ model, rules, min_confidence }): JudgeConfig => ({
    ...(model !== undefined && { model }),
    rules: rulesOf({ rules }),
    minConfidence: min_confidence,
  }));

export const aboutPlanner = {
  description: 'The model or tool that writes plans for goals, and mends those that fail.',
  details: markdown(
    'A model is shown the format of a step, a guide to expressions, an example, the tools and which are gated, the',
    'names of models, named plans and secrets, your `instructions`, the goal and the inputs. In a replan it also',
    "sees the current plan, and each earlier step's tool, arguments and result, error or reason for rejection. For",
    'a repair it gets the diagnostics, and its last answer if the same worker asks.',
    '',
    'The current plan is cut in the middle to 24,576 characters. The results of the last 100 completed steps share',
    '16,384, and their arguments 8,192 (1,024 for one), and the largest are cut first.',
    '',
    'When a sub-plan or a loop fails halfway, the model is told to list the outer step again and mend it, which',
    'keeps the finished work. It can mend a sub-plan that it wrote for a goal, but cannot read the steps inside a',
    'named plan, an agent, or a goal step that loops.',
  ),
};
