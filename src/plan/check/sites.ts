/** Where a plan holds expressions, and what each may read. */
import { hasExpression } from '../../expression/index.js';
import type { PlanOutline, StepOutline } from '../outline.js';
import { type Path, stringsIn } from '../path.js';
import type { Plan } from '../schema.js';

/** The names in reach, each with its keys where those are fixed. */
export type Names = ReadonlyMap<string, readonly string[] | null>;

export interface Site {
  text: string;
  path: Path;
  /** A template is text with `${{ }}` in it; an expression may go without the wrapper. */
  form: 'template' | 'expression';
  names: Names;
  /** Evaluated after the step's call, so reading the step itself is no cycle. */
  afterCall?: boolean;
  /** Set in the arguments of a tool, which lie at `args`. */
  call?: { tool: string; args: Path };
}

function including(names: Names, ...more: string[]): Names {
  return new Map([...names, ...more.map((name) => [name, null] as const)]);
}

const planNames = including(new Map([['run', ['id', 'started_at']]]), 'inputs', 'steps');
const stepNames: Names = new Map([...planNames, ['step', ['idempotency_key']]]);
const instanceNames = including(stepNames, 'item', 'index');

/** What every rule may read, wherever it is written. */
export const ruleNames: Names = including(
  new Map([['step', ['id', 'description', 'attempts', 'max_retries', 'idempotency_key']]]),
  ...['output', 'success', 'error', 'error_type', 'goal', 'inputs'],
);

function* templates(value: unknown, path: Path, names: Names, afterCall?: boolean): Generator<Site> {
  for (const [text, at] of stringsIn(value, path)) {
    if (hasExpression(text)) yield { text, path: at, form: 'template', names, afterCall };
  }
}

function* argumentSites(
  args: unknown,
  call: NonNullable<Site['call']>,
  names: Names,
  afterCall?: boolean,
): Generator<Site> {
  for (const site of templates(args, call.args, including(names, 'secrets'), afterCall)) yield { ...site, call };
}

function* expression(text: unknown, path: Path, names: Names, afterCall?: boolean): Generator<Site> {
  if (typeof text === 'string') yield { text, path, form: 'expression', names, afterCall };
}

function* ruleSites(judge: Plan['judge'], path: Path, outer: Names): Generator<Site> {
  for (const [index, rule] of (judge?.rules ?? []).entries()) {
    const names = new Map([...outer, ...ruleNames]);
    yield* expression(rule.when, [...path, 'judge', 'rules', index, 'when'], names, true);
    yield* templates(rule.feedback, [...path, 'judge', 'rules', index, 'feedback'], names, true);
  }
}

export function* planSites({ fields: { output, goal, judge }, path }: PlanOutline): Generator<Site> {
  yield* templates(output, [...path, 'output'], planNames);
  const criteria = typeof goal === 'object' ? (goal.success_criteria ?? []) : [];
  for (const [index, { check }] of criteria.entries()) {
    yield* expression(check, [...path, 'goal', 'success_criteria', index, 'check'], including(planNames, 'output'));
  }
  yield* ruleSites(judge, path, planNames);
}

/** A criterion's `check` is left out: it reads the sub-plan, which is not written yet. */
function* goalSites(goal: Plan['goal'], path: Path, names: Names): Generator<Site> {
  for (const site of templates(goal, path, names)) if (site.path.at(-1) !== 'check') yield site;
}

export function* stepSites({ fields: step, path, damaged, inline }: StepOutline): Generator<Site> {
  const at = (...keys: string[]): Path => [...path, ...keys];
  const names = step.for_each !== undefined || damaged ? instanceNames : stepNames;
  yield* expression(step.when, at('when'), stepNames);
  yield* (Array.isArray(step.for_each) ? templates : expression)(step.for_each, at('for_each'), stepNames);
  if (step.tool !== undefined) yield* argumentSites(step.args, { tool: step.tool, args: at('args') }, names);
  else yield* templates(step.args, at('args'), damaged ? including(names, 'secrets') : names);
  yield* templates(step.llm?.prompt, at('llm', 'prompt'), names);
  yield* templates(step.llm?.system, at('llm', 'system'), names);
  yield* templates(step.task, at('task'), names);
  yield* templates(step.wait, at('wait'), names);
  if (typeof step.plan === 'object' && !inline) yield* goalSites(step.plan.goal, at('plan', 'goal'), names);
  if (typeof step.approval === 'object') {
    yield* templates(step.approval.message, at('approval', 'message'), names);
    yield* expression(step.approval.when, at('approval', 'when'), names);
  } else yield* templates(step.approval, at('approval'), names);
  if (step.until) yield* expression(step.until.when, at('until', 'when'), including(names, 'output'));
  if (step.undo) {
    const call = { tool: step.undo.tool, args: at('undo', 'args') };
    yield* argumentSites(step.undo.args, call, including(names, 'output'), true);
  }
  yield* ruleSites(step.judge, path, names);
}
