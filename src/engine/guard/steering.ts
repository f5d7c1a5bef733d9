/** Promise 6: a model that has read outside text cannot aim a write unasked. */
import { inTemplates } from '../../expression/references.js';
import { effectWith, own, type Steering, type Taint } from '../../protocol.js';
import type { Run, Step } from '../run/run.js';
import { effectOf, toolOf } from '../steps/moves.js';
import { chosenBy, pinned, readIn, type Tainted, taintOf, union, writtenBy } from './flow.js';
import { voucherOf } from './vouching.js';

/** Whose calls the guard covers in this run, if any such model is in it. */
function coverage({ state, models }: Run): 'all' | 'agents' | undefined {
  if (models.size === 0 && !state.written) return undefined;
  const { guard } = state.environment;
  if (guard === true || state.plan.settings.guard) return 'all';
  return guard === undefined && (models.has('agent') || state.written) ? 'agents' : undefined;
}

/** Whether a model could come to steer a read of a tool with these targets. */
export function watchesRead(run: Run, targets: string[] | undefined): boolean {
  return targets !== undefined && targets.length > 0 && coverage(run) !== undefined;
}

export function undoName({ id }: Step): string {
  return `undo of ${id}`;
}

/** A revision fixes an undo's arguments, and may then change the expressions that gave them. */
export function aimOfUndo(run: Run, step: Step): Tainted {
  const references = inTemplates(step.spec.undo?.args);
  const readsItself = references.some(
    ({ name, path }) => name === 'output' || (name === 'steps' && path[0] === step.spec.id),
  );
  return union([
    pinned(run, undoName(step)),
    chosenBy(run, step),
    readIn(run, step, references),
    readsItself ? taintOf(run, step) : undefined,
  ]);
}

function aimOf(run: Run, step: Step): Tainted {
  if (step.undoes) return aimOfUndo(run, step.undoes);
  return union([chosenBy(run, step), readIn(run, step, inTemplates(step.spec.args))]);
}

/** What steers a call that could do harm, if a model that the guard covers does. It needs no arguments. */
export function steererOf(run: Run, step: Step): Taint | undefined {
  const covered = coverage(run);
  const tool = toolOf(step.spec);
  if (!covered || tool === null) return undefined;
  const facts = own(run.state.environment.tools, tool) ?? { effect: 'write' };
  // A step's `effect` is only its author's word.
  const isWordGood = step.spec.effect === undefined || !writtenBy(run, step.undoes ?? step);
  const effect = isWordGood ? effectOf(run, step) : effectWith(facts, step.spec.args);
  if (facts.targets ? facts.targets.length === 0 : effect === 'read') return undefined;
  const aim = aimOf(run, step);
  return aim?.models && (covered === 'all' || aim.byAgent) ? aim : undefined;
}

/** Why the guard asks about a call whose arguments are resolved, if it does. */
export function steeringOf(run: Run, step: Step): Steering | undefined {
  const steerer = steererOf(run, step);
  if (!steerer) return undefined;
  const { sources, models = [] } = steerer;
  const { args = {} } = step.record.attempt;
  const targets = own(run.state.environment.tools, toolOf(step.spec) ?? '')?.targets;
  if (!targets) return { sources, unvouched: Object.keys(args) };
  const vouchers = models.map((name) => voucherOf(run, name));
  const unvouched = targets.filter((name) => !vouchers.every((vouches) => vouches(own(args, name))));
  return unvouched.length > 0 ? { sources, unvouched } : undefined;
}
