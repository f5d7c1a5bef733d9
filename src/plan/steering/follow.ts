/**
 * Follows outside text through a plan that has not run, by the rules of `engine/guard`. Where only a run can tell, as
 * whether an agent will call a tool that it is offered, the text is taken to flow.
 */
import type { Reference } from '../../expression/index.js';
import { inAction, inList, inTemplates } from '../../expression/references.js';
import { limits } from '../../limits.js';
import { effectWith, type Effect, own, type ToolFacts } from '../../protocol.js';
import type { CheckedPlan, CompiledPlan, CompiledStep, Rule, Settings } from '../compiled.js';
import { kindOf } from '../kinds/index.js';
import type { ActionFacts } from '../kinds/kind.js';
import { toolFinder, type ToolFinder } from './offered.js';
import { keyOfInput, keys, type Locals, Reading, type Result } from './reading.js';
import { atLeast, ifExposed, levels, outside, source, through, type Trace, type Traced, worst } from './trace.js';

/** A call that could do harm, and that an exposed model may aim. */
export interface SteeredCall {
  /** Null for the calls that a planner is yet to write. */
  tool: string | null;
  undo: boolean;
  trace: Trace;
}

/** A plan as it is run: by the run itself, by a step, or perhaps by an agent. */
export interface Use {
  flow: PlanFlow;
  given: ReadonlyMap<string, Trace>;
  offeredAs?: string;
}

export interface StepFlow extends Result {
  calls: SteeredCall[];
  inner: Use[];
}

/** The same object serves all the steps that run a plan with equally tainted inputs. */
export interface PlanFlow {
  plan: CompiledPlan;
  steps: ReadonlyMap<string, StepFlow>;
  output: Traced;
  /** Of any step's output or error. */
  inside: Traced;
}

export type Coverage = 'all' | 'agents' | undefined;

export function coverageOf(settings: Settings, byPolicy: boolean | undefined): Coverage {
  if (byPolicy === true || settings.guard) return 'all';
  return byPolicy === undefined ? 'agents' : undefined;
}

export function isGuarded({ trace }: SteeredCall, coverage: Coverage): boolean {
  return coverage === 'all' || (coverage === 'agents' && trace.level === levels.byAgent);
}

/** Undefined for a plan with no model, in which nothing is steered. */
export function followText(checked: CheckedPlan, factsOf: (tool: string) => ToolFacts): Use | undefined {
  const { root, named, settings } = checked;
  if (![root, ...Object.values(named).map(({ plan }) => plan)].some(hasModel)) return undefined;
  const follower = new Follower(checked, factsOf);
  const flow = follower.follow(root, new Map());
  // A rule of the plan may read any step, and send any step back.
  const feedback = new Reading(root, new Map(), flow.steps).of(inFeedback(settings.judge.rules));
  if (!feedback) return { flow, given: new Map() };
  const given = new Map([[keys.feedback, feedback]]);
  return { flow: follower.follow(root, given), given };
}

function hasModel({ steps }: CompiledPlan): boolean {
  return steps.some(({ action }) =>
    'inline' in action ? hasModel(action.inline) : kindOf(action).explain(action).model !== undefined,
  );
}

function inFeedback(rules: Rule[] = []): Reference[] {
  return rules.flatMap(({ action, feedback }) => (action === 'retry' ? inTemplates(feedback) : []));
}

/** Each step after its needs. A chain may be longer than the stack is deep. */
function inOrder({ steps }: CompiledPlan): CompiledStep[] {
  const unseen = new Map(steps.map((step) => [step.id, step]));
  const sorted: CompiledStep[] = [];
  const stack: (string | CompiledStep)[] = steps.map(({ id }) => id);
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    if (typeof top !== 'string') {
      sorted.push(top);
      continue;
    }
    const step = unseen.get(top);
    if (!step) continue;
    unseen.delete(top);
    stack.push(step);
    for (const need of step.needs) stack.push(need);
  }
  return sorted;
}

function couldHarm({ targets }: ToolFacts, effect: Effect): boolean {
  return targets ? targets.length > 0 : effect !== 'read';
}

/** One instance of a step, or the step itself if it is no loop. */
interface Instance {
  step: CompiledStep;
  action: ActionFacts;
  read: (references: Reference[]) => Traced;
  /** Of the choice to run it at all. */
  choice: Traced;
  /** Of what the plan's own rules may say to any step. */
  feedback: Traced;
}

type Work = Omit<StepFlow, 'step'>;

class Follower {
  private readonly known = new Map<CompiledPlan, Map<string, PlanFlow>>();
  private readonly toolsOf: ToolFinder;

  constructor(
    private readonly checked: CheckedPlan,
    private readonly factsOf: (tool: string) => ToolFacts,
  ) {
    this.toolsOf = toolFinder(checked);
  }

  follow(plan: CompiledPlan, given: ReadonlyMap<string, Trace>): PlanFlow {
    const steps = new Map<string, StepFlow>();
    const reading = new Reading(plan, given, steps);
    for (const step of inOrder(plan)) steps.set(step.id, this.step(step, reading));
    const inside = worst([...steps.values()].map(({ ending }) => ending));
    return { plan, steps, output: reading.of(inTemplates(plan.output)), inside };
  }

  private step(step: CompiledStep, reading: Reading): StepFlow {
    const list = reading.of(inList(step), step);
    const locals: Locals = { item: list };
    const instance: Instance = {
      step,
      action: kindOf(step.action).explain(step.action),
      read: (references) => reading.of(references, step, locals),
      choice: worst([reading.fromOutside(keys.choice), ifExposed(list)]),
      feedback: reading.fromOutside(keys.feedback),
    };
    let work = this.work(instance);
    while (step.repeat && worst([locals.previous, work.output]) !== locals.previous) {
      locals.previous = work.output;
      work = this.work(instance);
    }
    const [output, ending] = [work.output, work.ending].map((trace) => through(step.id, worst([trace, list])));
    return { step, output, ending, inner: work.inner, calls: [...work.calls, ...this.undo(instance, work.ending)] };
  }

  private work(instance: Instance): Work {
    const { step, action, read, choice, feedback } = instance;
    const aim = read(inTemplates(step.args));
    const tools = this.toolsOf(action);
    const untrusted = tools.find((tool) => !this.factsOf(tool).trusted);
    const takenIn = worst([
      action.model !== 'agent' && untrusted !== undefined ? source(step.id) : undefined,
      aim,
      read([...inAction(step.action), ...inFeedback(step.judge?.rules)]),
      feedback,
      action.readsOutside ? source(step.id) : undefined,
    ]);
    const simply = (output: Traced, calls: SteeredCall[] = []): Work => ({ output, ending: output, calls, inner: [] });
    if (action.model === 'agent')
      return this.agent(instance, worst([takenIn, untrusted === undefined ? undefined : source(untrusted)]));
    if (action.model === 'llm') return simply(atLeast(levels.byModel, takenIn));
    if (action.model === 'planner') {
      const planned = atLeast(levels.byModel, takenIn);
      // Whatever the planner was shown, the steps that it writes may read outside text.
      return simply(planned ?? source(step.id), steered(step, [null], worst([planned, choice])));
    }
    const plan = this.planOf(step);
    if (plan) return this.subPlan(instance, plan, takenIn);
    const harmful = tools.filter((tool) => {
      const facts = this.factsOf(tool);
      return couldHarm(facts, step.effect ?? effectWith(facts, step.args));
    });
    return simply(takenIn, steered(step, harmful, worst([aim, choice])));
  }

  private planOf({ action }: CompiledStep): CompiledPlan | undefined {
    if ('inline' in action) return action.inline;
    return action.kind === 'plan' && 'name' in action ? own(this.checked.named, action.name)?.plan : undefined;
  }

  private subPlan(instance: Instance, plan: CompiledPlan, takenIn: Traced): Work {
    const { step, read } = instance;
    const inputs = Object.entries(step.args ?? {}).map(([name, value]): [string, Traced] => [
      keyOfInput(name),
      read(inTemplates(value)),
    ]);
    const use = this.use(plan, inputs, instance);
    const [output, inside] = resultsOf(use, step);
    return { output, ending: worst([output, inside, takenIn]), calls: [], inner: [use] };
  }

  private agent(instance: Instance, shown: Traced): Work {
    const { step, action } = instance;
    const offer = (said: Traced): Use[] =>
      (action.plans ?? []).flatMap((name) => {
        const plan = own(this.checked.named, name)?.plan;
        const around = { ...instance, choice: worst([said, instance.choice]) };
        return plan ? { ...this.use(plan, [[keys.anyInput, said]], around), offeredAs: name } : [];
      });
    const heard = shown ?? worst(offer(undefined).flatMap((use) => resultsOf(use, step)));
    const said = through(step.id, atLeast(levels.byAgent, heard));
    const harmful = this.toolsOf(action).filter((tool) => {
      const facts = this.factsOf(tool);
      return couldHarm(facts, facts.saving ? 'write' : facts.effect);
    });
    const calls = steered(step, harmful, worst([said, instance.choice]));
    return { output: said, ending: said, calls, inner: offer(said) };
  }

  private undo({ step, read, choice }: Instance, result: Traced): SteeredCall[] {
    const { undo, id } = step;
    if (!undo) return [];
    const facts = this.factsOf(undo.tool);
    if (!couldHarm(facts, effectWith(facts, undo.args))) return [];
    const references = inTemplates(undo.args);
    const readsItself = references.some(({ name, path }) => name === 'output' || (name === 'steps' && path[0] === id));
    return steered(step, [undo.tool], worst([read(references), readsItself ? result : undefined, choice]), true);
  }

  /** The mixes of inputs can be many more than the steps. Past a few, each input counts as the worst that is given. */
  private use(plan: CompiledPlan, inputs: [string, Traced][], { choice, feedback }: Instance): Use {
    const flows = this.known.get(plan) ?? new Map<string, PlanFlow>();
    this.known.set(plan, flows);
    const withRest = (entries: [string, Traced][]): Map<string, Trace> => {
      const all: [string, Traced][] = [...entries, [keys.choice, choice], [keys.feedback, feedback]];
      return new Map(all.flatMap(([key, trace]) => (trace ? [[key, trace] as const] : [])));
    };
    const exact = withRest(inputs);
    const fits = flows.size < limits.flow.mixesOfInputs || flows.has(mixOf(exact));
    const given = fits ? exact : withRest([[keys.anyInput, worst(inputs.map(([, trace]) => trace))]]);
    const flow = flows.get(mixOf(given)) ?? this.follow(plan, given);
    flows.set(mixOf(given), flow);
    return { flow, given };
  }
}

function mixOf(given: ReadonlyMap<string, Trace>): string {
  return JSON.stringify([...given].map(([key, { level }]) => [key, level]).sort());
}

function steered({ id }: CompiledStep, tools: (string | null)[], aim: Traced, undo = false): SteeredCall[] {
  const trace = through(id, ifExposed(aim));
  return trace ? tools.map((tool) => ({ tool, undo, trace })) : [];
}

/** What stands before the ids of a sub-plan's steps. */
export function prefixOf({ offeredAs }: Use, { id }: CompiledStep): string {
  return offeredAs === undefined ? `${id}/` : `${id}/${offeredAs}/`;
}

function resultsOf(use: Use, step: CompiledStep): Traced[] {
  return [use.flow.output, use.flow.inside].map((trace) => trace && outside(trace, prefixOf(use, step), use.given));
}
