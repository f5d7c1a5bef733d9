/** Turns a plan that passed every check into the form that the engine runs. */
import { createHash } from 'node:crypto';
import { canonicalJson, type RetryRule } from '../protocol.js';
import type { CatalogView } from './check/catalog.js';
import type { PlanFile } from './check/file.js';
import { defined, goalOf, ifGiven, milliseconds } from './compile-fields.js';
import type { Action, CheckedPlan, CompiledPlan, CompiledStep, Rule, Settings } from './compiled.js';
import { defaultsOf } from './inputs/declarations.js';
import { mayBeFlagOrText } from './inputs/values.js';
import { kindsIn } from './kinds/index.js';
import { type PlanOutline, plansIn, type StepOutline } from './outline.js';
import { quorumOf } from './schema-fields.js';
import type { Plan, Step } from './schema.js';

type StepFields = StepOutline['fields'];

export function compile(
  { source, root }: PlanFile,
  included: readonly [string, PlanFile][],
  catalog: CatalogView,
): CheckedPlan {
  const roots = [root, ...included.map(([, file]) => file.root)];
  const steps = roots.flatMap(plansIn).flatMap((plan) => plan.steps);
  const tools = steps.flatMap((step) => toolsOf(step, catalog));
  const named = Object.fromEntries(
    included.map(([name, file]) => [name, { source: file.source, plan: compilePlan(file.root) }]),
  );
  // A plan that counts on the guard must not lose it by being run from another.
  const guard = roots.some(({ fields }) => fields.guard === true);
  const settings = { ...settingsOf(root.fields), ...(guard && { guard }) };
  return { source, root: compilePlan(root), settings, named, tools: [...new Set(tools)] };
}

function toolsOf(step: StepOutline, catalog: CatalogView): string[] {
  const { undo } = step.fields;
  return [...kindsIn(step).flatMap(({ kind, value }) => kind.tools(value, catalog)), ...(undo ? [undo.tool] : [])];
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex').slice(0, 32);
}

function settingsOf({ budget = {}, judge, rolling, ...plan }: Plan): Settings {
  return {
    concurrency: plan.concurrency ?? 16,
    onFailure: plan.on_failure ?? 'stop',
    rollback: plan.rollback ?? false,
    judge: { rules: rulesOf(judge), llm: judge?.llm ?? false },
    budget: defined({
      tokens: budget.tokens,
      costUsd: budget.cost_usd,
      durationMs: ifGiven(budget.duration, milliseconds),
      replans: budget.replans ?? 3,
    }),
    externalPlanner: plan.planner === 'external',
    rolling: rolling
      ? {
          window: rolling.window ?? 3,
          maxRounds: rolling.max_rounds ?? 20,
          ...(rolling.approval && { approval: true }),
        }
      : null,
  };
}

export function rulesOf(judge: Plan['judge']): Rule[] {
  return (judge?.rules ?? []).map(({ id, when, action, feedback, priority = 0 }, index) =>
    defined({ id: id ?? `rule-${String(index + 1)}`, when: String(when), action, feedback, priority }),
  );
}

export function compilePlan({ fields, steps: outlines, declarations, inConditions }: PlanOutline): CompiledPlan {
  const { id = 'plan', output = null } = fields;
  const order = fields.order ?? (outlines.some((step) => step.fields.needs !== undefined) ? 'graph' : 'listed');
  const steps = outlines.map(compileStep);
  const lock = lockOf(fields.lock);
  const digest = digestOf([fields.inputs ?? {}, order, output, steps.map((step) => step.digest), ...(lock ?? [])]);
  const bare = [...declarations.values()].filter((input) => inConditions.has(input.name) && mayBeFlagOrText(input));
  return defined({
    id: String(id),
    goal: ifGiven(fields.goal, goalOf) ?? null,
    inputs: defaultsOf(declarations),
    declared: Array.isArray(fields.inputs) ? fields.inputs : undefined,
    inConditions: bare.length > 0 ? bare.map(({ name }) => name) : undefined,
    order,
    lock,
    steps,
    output,
    digest,
  });
}

function actionOf(step: StepOutline): Action {
  const [given] = kindsIn(step);
  if (!given) throw new Error(`The schema let the step ${step.id} pass without an action.`);
  return given.kind.compile(given.value, step, compilePlan);
}

function forEachOf({ for_each: list, concurrency, tolerate, batch }: StepFields): CompiledStep['forEach'] {
  if (list === undefined) return undefined;
  const allowed = ifGiven(tolerate, (most) =>
    typeof most === 'number' ? { count: most } : { percent: parseFloat(most) },
  );
  return defined({ list, concurrency, tolerate: allowed, batch });
}

function lockOf(lock: Step['lock']): string[] | undefined {
  const names = [lock ?? []].flat();
  return names.length > 0 ? names : undefined;
}

function approvalOf(approval: Step['approval']): CompiledStep['approval'] {
  if (approval === undefined || approval === false) return undefined;
  if (typeof approval !== 'object') return approvalOf(approval === true ? {} : { message: approval });
  return defined({
    message: approval.message,
    when: ifGiven(approval.when, String),
    timeoutMs: ifGiven(approval.timeout, milliseconds),
    onTimeout: approval.on_timeout ?? 'reject',
    quorum: quorumOf(approval),
  });
}

function retryOf(retry: NonNullable<Step['retry']>): RetryRule {
  if (typeof retry === 'number') return retryOf({ attempts: retry });
  const delayMs = milliseconds(retry.delay ?? '1s');
  return defined({
    attempts: retry.attempts ?? 3,
    delayMs,
    backoff: retry.backoff ?? 2,
    maxDelayMs: ifGiven(retry.max_delay, milliseconds) ?? Math.max(delayMs, milliseconds('1m')),
    on: ifGiven(retry.on, (types) => [types].flat()),
  });
}

/** All that decides what a step does, apart from its call and its needs. */
function behaviourOf(step: StepFields): Partial<CompiledStep> {
  return {
    runIf: step.run_if === 'all' ? undefined : step.run_if,
    rerun: step.rerun === true ? true : undefined,
    when: ifGiven(step.when, String),
    repeat: ifGiven(step.repeat, ({ until, max = 100, every }) =>
      defined({ until: String(until), max, everyMs: ifGiven(every, milliseconds) }),
    ),
    lock: lockOf(step.lock),
    approval: approvalOf(step.approval),
    retry: ifGiven(step.retry, retryOf),
    until: ifGiven(step.until, ({ when, every = '10s', timeout = '1h' }) => ({
      when: String(when),
      everyMs: milliseconds(every),
      timeoutMs: milliseconds(timeout),
    })),
    timeoutMs: ifGiven(step.timeout, milliseconds),
    effect: step.effect,
    expect: Array.isArray(step.expect) ? { type: 'object', required: [...new Set(step.expect)] } : step.expect,
    judge: ifGiven(step.judge, (judge) => defined({ rules: rulesOf(judge), criteria: judge.criteria })),
    onFailure: step.on_failure,
    optional: step.optional === true ? true : undefined,
    undo: ifGiven(step.undo, ({ tool, args = {}, also_failed: alsoFailed = false }) => ({ tool, args, alsoFailed })),
  };
}

function compileStep(outline: StepOutline): CompiledStep {
  const { id, fields } = outline;
  const action = actionOf(outline);
  const forEach = forEachOf(fields);
  const behaviour = behaviourOf(fields);
  const needs = [...outline.needs.keys()];
  // A sub-plan counts by its digest, which leaves out the descriptions inside it.
  const called = 'inline' in action ? [action.inline.digest, action.inline.goal] : action;
  const callDigest = digestOf([called, fields.args ?? {}, forEach?.list]);
  return defined({
    id,
    description: fields.description,
    action,
    args: fields.args,
    needs,
    forEach,
    ...behaviour,
    estimateMs: ifGiven(fields.estimate?.duration, milliseconds),
    digest: digestOf([id, callDigest, needs.toSorted(), forEach, defined(behaviour)]),
    callDigest,
  });
}
