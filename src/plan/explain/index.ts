/** What a plan would do, worked out without running it. The instances of a step are told as one. */
import { remembering } from '../../protocol/remembering.js';
import type { JsonObject, StepKind, ToolFacts } from '../../protocol.js';
import type { Action, CheckedPlan } from '../compiled.js';
import { kindOf } from '../kinds/index.js';
import { coverageOf, followText } from '../steering/follow.js';
import { toolFinder } from '../steering/offered.js';
import { type ExplainedGate, type ExplainedWrite, gatesOn, writesOf } from './consequences.js';
import { type Span, Timeline } from './timeline.js';
import { type Part, Unfolding } from './unfold.js';

export interface ExplainedStep {
  id: string;
  description: string | null;
  kind: StepKind;
  action: string;
  needs: string[];
  when: string | null;
  /** How often it runs, counting the loops around it; null where only the run will know. */
  times: number | null;
  start_ms: number;
  end_ms: number;
  /** Its time comes from an estimate, its own or of a step inside or around it, or from a `wait`. */
  estimated: boolean;
  cost_usd: number | null;
}

export interface Explanation {
  plan_id: string;
  goal: string | null;
  order: 'listed' | 'graph';
  concurrency: number;
  rollback: boolean;
  /** A planner will write steps that are not here. */
  open_ended: boolean;
  truncated: boolean;
  /** In the order in which they start. */
  steps: ExplainedStep[];
  critical_path: string[];
  estimate: { duration_ms: number; cost_usd: number; steps_without_duration: number; steps_without_cost: number };
  writes: ExplainedWrite[];
  gates: ExplainedGate[];
}

interface Context {
  inputs: JsonObject;
  facts: (tool: string) => ToolFacts;
  /** The policy's ceiling. */
  concurrency: number;
  /** The policy's. */
  guard?: boolean;
}

export function explainPlan(checked: CheckedPlan, context: Context): Explanation {
  const { root, settings } = checked;
  const factsOf = remembering(context.facts);
  const coverage = coverageOf(settings, context.guard);
  const unfolding = new Unfolding(checked, context.inputs, coverage && followText(checked, factsOf)?.flow);
  const concurrency = Math.min(settings.concurrency, context.concurrency);
  const timeline = new Timeline(unfolding.root, concurrency);
  const possible = unfolding.parts.filter((part) => !part.loop);
  const acting = possible.filter((part) => part.agent === undefined);
  const leaves = acting.filter((part) => !part.inner);
  const countSteps = (test: (part: Part) => boolean): number => new Set(leaves.filter(test).map(({ id }) => id)).size;
  const known = { factsOf, toolsOf: toolFinder(checked), coverage, rollback: settings.rollback };
  return {
    plan_id: root.id,
    goal: root.goal?.description ?? null,
    order: root.order,
    concurrency,
    rollback: settings.rollback,
    open_ended: settings.rolling !== null || possible.some(({ action }) => action.openEnded),
    truncated: unfolding.truncated,
    steps: stepsOf(timeline.spans),
    critical_path: [...new Set(timeline.criticalPath().map(({ part }) => part.id))],
    estimate: {
      duration_ms: timeline.totalMs,
      cost_usd: acting.reduce((sum, part) => addCost(sum, part.covered.cost ? 0 : (part.costUsd ?? 0)), 0),
      steps_without_duration: countSteps(({ ms, covered }) => ms === undefined && !covered.time),
      steps_without_cost: countSteps(
        ({ costUsd, covered, action }) => costUsd === undefined && !covered.cost && action.mayCost,
      ),
    },
    writes: distinct(possible.flatMap((part) => writesOf(part, known))),
    gates: distinct(possible.flatMap((part) => gatesOn(part, known))),
  };
}

export function describeAction(action: Action): string {
  return kindOf(action).explain(action).label;
}

/** Rounds away the noise of binary fractions. */
function addCost(a: number, b: number): number {
  return Number((a + b).toPrecision(12));
}

function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function parentOf(id: string): string {
  return id.slice(0, Math.max(0, id.lastIndexOf('/')));
}

function stepsOf(spans: Span[]): ExplainedStep[] {
  const steps = new Map<string, ExplainedStep>();
  const uncounted = new Set<string>();
  for (const span of spans) {
    const { id, loop, inner, ms, costUsd, covered } = span.part;
    const step = steps.get(id) ?? newStep(span);
    steps.set(id, step);
    step.end_ms = Math.max(step.end_ms, span.endMs);
    if (costUsd !== undefined) step.cost_usd = addCost(step.cost_usd ?? 0, costUsd);
    if (ms !== undefined || covered.time || (inner && span.endMs > span.startMs)) step.estimated = true;
    if ((loop && loop.count !== inner?.parts.length) || uncounted.has(parentOf(id))) uncounted.add(id);
    step.times = uncounted.has(id) ? null : (step.times ?? 0) + (loop ? 0 : 1);
  }
  return [...steps.values()];
}

function newStep({ part: { id, step, action }, startMs }: Span): ExplainedStep {
  const prefix = id.slice(0, -step.id.length);
  return {
    id,
    description: step.description ?? null,
    kind: step.action.kind,
    action: action.label,
    needs: step.needs.map((need) => prefix + need),
    when: step.when ?? null,
    times: 0,
    start_ms: startMs,
    end_ms: startMs,
    estimated: false,
    cost_usd: null,
  };
}
