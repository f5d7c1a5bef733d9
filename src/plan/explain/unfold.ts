/** Unfolds a plan into all that a run would hold: steps, the instances of loops, and the steps of sub-plans. */
import { evaluate, expand, parseDuration, type Scope } from '../../expression/index.js';
import { limits } from '../../limits.js';
import { type Json, type JsonObject, own } from '../../protocol.js';
import type { CheckedPlan, CompiledPlan, CompiledStep } from '../compiled.js';
import { kindOf } from '../kinds/index.js';
import type { ActionFacts } from '../kinds/kind.js';
import { explainLoop, type LoopFacts } from '../loops.js';
import { childOf } from '../path.js';
import type { PlanFlow, StepFlow } from '../steering/follow.js';
import { foresee, type Foreseen, foreseeEach, partlyKnown } from './foresight.js';

export interface Group {
  parts: Part[];
  /** How many of them may be under way at once. */
  width: number;
}

export interface Part {
  /** `parent/child`, with no index: the instances of a step share it. */
  id: string;
  /** The position among all parts, as listed. */
  rank: number;
  step: CompiledStep;
  action: ActionFacts;
  scope: Scope;
  /** Set for a loop as a whole; `count` is null where only the run will know its list. */
  loop?: { count: number | null };
  inner?: Group;
  ms?: number;
  costUsd?: number;
  /** A sub-plan step around it has an estimate, which stands for this one's too. */
  covered: Covered;
  flow?: StepFlow;
  /** For a step of a plan that an agent may run: the outermost such agent. It is in no group, and takes no time. */
  agent?: string;
}

interface Covered {
  time: boolean;
  cost: boolean;
}

type Place = Pick<Part, 'id' | 'step' | 'action' | 'scope' | 'covered' | 'flow' | 'agent'> & { source: unknown };

/** What a plan's steps take from the step that runs it. */
type Around = Pick<Part, 'covered' | 'agent'> & { prefix: string; flow?: PlanFlow };

export class Unfolding {
  readonly parts: Part[] = [];
  readonly root: Group;
  /** The run would pass its limit of instances, and what lies past it is left out. */
  truncated = false;
  private instancesLeft: number = limits.instancesInRun;
  private readonly offered = new Set<string>();

  constructor(
    private readonly checked: CheckedPlan,
    inputs: JsonObject,
    flow: PlanFlow | undefined,
  ) {
    const given = new Map(Object.entries(inputs));
    this.root = this.plan(checked.root, checked.source, given, {
      prefix: '',
      covered: { time: false, cost: false },
      flow,
    });
  }

  private plan(plan: CompiledPlan, source: unknown, given: Foreseen, { prefix, flow, ...around }: Around): Group {
    const defaults = Object.entries(plan.inputs).map(([name, value]) => [name, value ?? undefined] as const);
    const scope = { inputs: partlyKnown(new Map([...defaults, ...given])) };
    const sources = childOf(source, 'steps');
    const parts = plan.steps.map((step, index) => {
      const action = kindOf(step.action).explain(step.action);
      const place = {
        ...around,
        id: prefix + step.id,
        step,
        action,
        scope,
        flow: flow?.steps.get(step.id),
        source: childOf(sources, index),
      };
      const loop = explainLoop(step);
      return loop ? this.loop(place, loop) : this.single(place);
    });
    return { parts, width: plan.order === 'listed' ? 1 : Infinity };
  }

  private add({ id, step, action, scope, covered, flow, agent }: Place): Part {
    const part = { id, step, action, scope, covered, flow, agent, rank: this.parts.length };
    this.parts.push(part);
    return part;
  }

  private reserve(count: number): boolean {
    if (count > this.instancesLeft) this.truncated = true;
    else this.instancesLeft -= count;
    return !this.truncated;
  }

  /** A list that is not known counts as one instance. */
  private loop(place: Place, { list, width }: LoopFacts): Part {
    const part = this.add(place);
    const items = this.truncated || list === undefined ? undefined : itemsOf(list, place.scope);
    const scopes =
      items && this.reserve(items.length)
        ? items.map((item, index) => ({ ...place.scope, index, ...(item !== undefined && { item }) }))
        : [place.scope];
    part.loop = { count: items?.length ?? null };
    part.inner = { parts: scopes.map((scope) => this.single({ ...place, scope })), width };
    return part;
  }

  private single(place: Place): Part {
    const { id, step, scope, covered, source, flow, agent } = place;
    const { action } = step;
    const part = this.add(place);
    const cost = childOf(childOf(source, 'estimate'), 'cost_usd');
    if (typeof cost === 'number') part.costUsd = cost;
    const { duration } = part.action;
    const stated = duration === undefined ? undefined : parseDuration(foresee(() => expand(duration, scope)));
    part.ms = stated ?? step.estimateMs;

    const named = action.kind === 'plan' && 'name' in action ? own(this.checked.named, action.name) : undefined;
    const sub = 'inline' in action ? { plan: action.inline, source: childOf(source, action.kind) } : named;
    if (sub && this.reserve(sub.plan.steps.length)) {
      const inside = { time: covered.time || part.ms !== undefined, cost: covered.cost || part.costUsd !== undefined };
      const around = { prefix: `${id}/`, covered: inside, agent, flow: flow?.inner[0]?.flow };
      part.inner = this.plan(sub.plan, sub.source, foreseeEach(step.args, scope), around);
    }
    for (const name of part.action.plans ?? []) this.offer(part, name);
    return part;
  }

  /** The agent may give any input, so no default is sure. One unfolding serves all instances of the agent. */
  private offer({ id, covered, flow, agent = id }: Part, name: string): void {
    const named = own(this.checked.named, name);
    const prefix = `${id}/${name}/`;
    if (!named || this.offered.has(prefix) || !this.reserve(named.plan.steps.length)) return;
    this.offered.add(prefix);
    const unknown = new Map(Object.keys(named.plan.inputs).map((input) => [input, undefined]));
    const inner = flow?.inner.find((use) => use.offeredAs === name)?.flow;
    this.plan(named.plan, named.source, unknown, { prefix, covered, agent, flow: inner });
  }
}

/** A literal list has its length even where its elements are not known. */
function itemsOf(list: string | Json[], scope: Scope): (Json | undefined)[] | undefined {
  if (typeof list !== 'string') return list.map((item) => foresee(() => expand(item, scope)));
  const found = foresee(() => evaluate(list, scope));
  return Array.isArray(found) ? found : undefined;
}
