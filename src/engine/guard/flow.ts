/**
 * Follows untrusted text through a run. Nothing is tracked as steps run: a value's taint is worked out from the plan's
 * expressions when a call may need it, so a plan with no model pays nothing.
 */
import type { Reference } from '../../expression/index.js';
import { besideArgs, inAction, inList, inTemplates } from '../../expression/references.js';
import { limits } from '../../limits/versioned.js';
import { isJsonObject, own, type Taint } from '../../protocol.js';
import type { Group, Run, Step } from '../run/run.js';
import { roundBefore, withAncestors } from '../run/tree.js';
import { errorOf } from '../steps/ledger.js';
import { hasStepEnded } from '../steps/record.js';

/** Undefined for what is trusted. */
export type Tainted = Taint | undefined;

/** Among `models`: the planner of the run's own plan, and more models than can be named. No step has such an id. */
export const [thePlanner, tooManyModels] = ['@planner', '@many'];

export function union(taints: Tainted[]): Tainted {
  const all = [...new Set(taints)].filter((taint) => taint !== undefined);
  if (all.length < 2) return all[0];
  const models = new Set(all.flatMap((taint) => taint.models ?? []));
  return {
    sources: [...new Set(all.flatMap((taint) => taint.sources))].slice(0, limits.guard.sources),
    ...(models.size > 0 && { models: models.size > limits.guard.models ? [tooManyModels] : [...models] }),
    ...(all.some((taint) => taint.byAgent) && { byAgent: true }),
  };
}

export function sourceNamed(name: string): Taint {
  return { sources: [name] };
}

/** What a model says after it has been shown something. From here on only its own prompt can vouch. */
export function exposed(shown: Tainted, { id, kind, spec }: Step): Tainted {
  return shown && { ...shown, models: [id], ...(kind.model?.(spec.action) === 'agent' && { byAgent: true }) };
}

/** A revision makes new steps of all, so what is known of one holds for as long as it does. */
const known = new WeakMap<Step, Map<string, Tainted>>();

function factsOf(step: Step): Map<string, Tainted> {
  const facts = known.get(step) ?? new Map<string, Tainted>();
  known.set(step, facts);
  return facts;
}

function once(step: Step, what: string, find: () => Tainted): Tainted {
  const facts = factsOf(step);
  if (!facts.has(what)) facts.set(what, find());
  return facts.get(what);
}

/** What a revision has noted under this name. */
export function pinned({ state }: Run, name: string): Tainted {
  return state.taints && own(state.taints, name);
}

/** The error of an expression may quote what it read. */
function quotedBy(run: Run, step: Step): Tainted {
  return errorOf(step.record) && readIn(run, step, besideArgs(step.spec));
}

/** Of a step's output and of its error. One that has yet to end may come to hold anything. */
export function taintOf(run: Run, step: Step): Tainted {
  if (!hasStepEnded(step.record)) return union([sourceNamed(step.id), pinned(run, step.id), insideOf(run, step)]);
  // A chain of steps may be longer than the stack is deep, so those before it are worked out first.
  const stack = [{ step, isNext: false }];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { record, kind, spec, group, id } = top.step;
    const facts = factsOf(top.step);
    if (top.isNext) {
      facts.set('output', union([pinned(run, id), (kind.taint ?? takenIn)(run, top.step), quotedBy(run, top.step)]));
    } else if (!facts.has('output') && hasStepEnded(record)) {
      // Only steps of different revisions can make a cycle, and then they meet this.
      facts.set('output', sourceNamed(id));
      stack.push({ step: top.step, isNext: true });
      for (const before of [roundBefore(top.step), ...spec.needs.map((need) => group.scope.steps.get(need))])
        if (before) stack.push({ step: before, isNext: false });
    }
  }
  return factsOf(step).get('output');
}

/** Of the words in a group's own plan. They are exposed if a model that was wrote them. */
export function wordsOf(run: Run, { owner }: Group): Tainted {
  if (!owner) return undefined;
  const author = owner.kind.children?.authorOf?.(owner);
  if (author === 'planner') return once(owner, 'planned', () => exposed(takenIn(run, owner), owner));
  return author === 'person' ? undefined : writtenBy(run, owner);
}

/** Of the step's own words. An agent's call is written by the turn that it needs first. */
export function writtenBy(run: Run, step: Step): Tainted {
  const { spec, group } = step;
  if (!group.owner) return run.state.written && own(run.state.written, spec.digest);
  const turn = spec.role === 'call' ? group.scope.steps.get(spec.needs[0] ?? '') : undefined;
  return turn ? taintOf(run, turn) : wordsOf(run, group);
}

/** Of the items of a loop. */
export function listOf(run: Run, loop: Step): Tainted {
  return once(loop, 'list', () =>
    union([loop.record.inside?.taint, writtenBy(run, loop), readIn(run, loop, inList(loop.spec))]),
  );
}

/** The step whose sub-plan the group's steps belong to, or null for those of the run's own plan. */
function holderOf({ owner, scope }: Group): Step | null {
  return owner?.group.scope === scope ? holderOf(owner.group) : owner;
}

export function inputOf(run: Run, group: Group, name: string): Tainted {
  const { state } = run;
  const entry = group.scope.plan.declared?.find((each) => isJsonObject(each) && each.name === name);
  const holder = holderOf(group);
  const isFromWebhook = !holder && state.trigger?.kind === 'webhook' && Object.hasOwn(state.inputs, name);
  const itself =
    isFromWebhook || (isJsonObject(entry) && entry.untrusted === true) ? sourceNamed(`inputs.${name}`) : undefined;
  if (!holder) return itself;
  return once(holder, `input ${name}`, () => {
    const given = own(holder.spec.args ?? {}, name);
    if (given === undefined) return union([itself, holder.inner && wordsOf(run, holder.inner)]);
    return union([itself, writtenBy(run, holder), readIn(run, holder, inTemplates(given))]);
  });
}

/** Of what a plan's own expressions read. `reader` is the step that they stand in, if they do. */
export function readInPlan(run: Run, group: Group, references: Reference[], reader?: Step): Tainted {
  const { inputs, steps } = group.scope;
  const taints = references.flatMap(({ name, path: [key, field] }): Tainted[] => {
    // With no key, or one that is computed, it may be any.
    const among = (all: () => Iterable<string>): string[] => (key === undefined ? [...all()] : [String(key)]);
    if (name === 'inputs') return among(() => Object.keys(inputs)).map((input) => inputOf(run, group, input));
    if (name !== 'steps' || field === 'status') return [];
    const read = among(() => reader?.spec.needs ?? steps.keys()).filter((id) => id !== reader?.spec.id);
    return read.flatMap((id) => steps.get(id) ?? []).map((step) => taintOf(run, step));
  });
  return union(taints);
}

/** Of what a step's expressions read. */
export function readIn(run: Run, step: Step, references: Reference[]): Tainted {
  const { group, index } = step;
  const reads = (name: string): boolean => references.some((each) => each.name === name);
  const [loop, before] = [index === undefined ? null : group.owner, roundBefore(step)];
  return union([
    readInPlan(run, group, references, step),
    loop && reads('item') ? listOf(run, loop) : undefined,
    before && reads('previous') ? taintOf(run, before) : undefined,
  ]);
}

/** Of all that goes into a step's work. */
export function takenIn(run: Run, step: Step): Tainted {
  const { spec, record } = step;
  const references = [...inTemplates(spec.args), ...inAction(spec.action)];
  return union([readIn(run, step, references), writtenBy(run, step), record.attempt.fed]);
}

/** Of all that a model is shown. Nobody has read its files. */
export function shownTo(run: Run, step: Step): Tainted {
  const { files } = step.record.attempt.args ?? {};
  const hasFiles = Array.isArray(files) ? files.length > 0 : 'files' in step.spec.action;
  return union([hasFiles ? sourceNamed(step.id) : undefined, takenIn(run, step)]);
}

/** Of the choice to run the step at all, and so of each step and each loop around it. */
export function chosenBy(run: Run, step: Step): Tainted {
  const taints = withAncestors(step).map((each) => {
    const { owner } = each.group;
    return owner && each.index !== undefined ? listOf(run, owner) : writtenBy(run, each);
  });
  return union(taints.filter((taint) => taint?.models));
}

/** Of the steps inside a step. */
export function insideOf(run: Run, { inner }: Step): Tainted {
  return union(inner?.steps.map((child) => taintOf(run, child)) ?? []);
}
