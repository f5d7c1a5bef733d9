/**
 * The steps that the run would begin next if calls returned in the order in which they began, and nothing else
 * happened. It works on copies of the run's queues, and ends wherever the engine would have anything to decide.
 */
import type { Queue } from '../run/queue.js';
import type { Group, Run, Step } from '../run/run.js';
import { takeTurn, type Turns } from '../run/tree.js';
import { hasCompleted } from '../steps/record.js';
import { mayGoAhead } from './eligible.js';

export class Forecast {
  /** The steps so far, each with its place. */
  readonly places: Map<Step, number>;
  /** The most calls that are under way at once. */
  lanes: number;
  private queuedCopy?: Queue<Step>;
  private readonly groups = new Map<Group, Turns & Pick<Group, 'open'>>();
  private readonly waitingOn = new Map<Step, number>();
  private readonly admitted = new Set<Step>();

  constructor(
    private readonly run: Run,
    begun: Step[],
    private readonly slots: number,
  ) {
    this.places = new Map(begun.map((step, at) => [step, at]));
    this.lanes = begun.length;
  }

  /** Gives each step with the number of calls that have returned before it. It counts once the next is asked for. */
  *steps(): Generator<[Step, number]> {
    const { places } = this;
    for (const [returned, at] of places) {
      const admitted = this.complete(returned);
      if (!admitted?.every((step) => this.admit(step))) return;
      // The engine weighs a `when` before it begins any call, and the worker only just before that step's.
      const conditional = admitted.filter(hasCondition);
      if (conditional.length > 1 || (conditional.length === 1 && conditional[0] !== this.first())) return;
      for (let step = this.first(); step && places.size - at - 1 < this.slots; step = this.first()) {
        if (!this.admitted.has(step) && !mayGoAhead(this.run, step)) return;
        yield [step, at + 1];
        places.set(step, places.size);
        this.lanes = Math.max(this.lanes, places.size - at - 1);
      }
    }
  }

  private get queued(): Queue<Step> {
    return (this.queuedCopy ??= this.run.queued.copy());
  }

  private first(): Step | undefined {
    return this.queued.first(
      (step) => !this.places.has(step) && (step.record.phase.name === 'queued' || this.admitted.has(step)),
    );
  }

  /** Gives the steps whose turn then comes, or nothing if a loop or a plan ends with it. */
  private complete({ group, dependents = [] }: Step): Step[] | undefined {
    const { open, width, active, line } = group;
    const copy = this.groups.get(group) ?? { open, width, active, line: line.copy() };
    this.groups.set(group, copy);
    if (--copy.open === 0) return undefined;
    for (const dependent of dependents) {
      const left = (this.waitingOn.get(dependent) ?? dependent.waitingOn) - 1;
      this.waitingOn.set(dependent, left);
      if (left === 0) copy.line.push(dependent);
    }
    const turns: Step[] = [];
    copy.active--;
    for (let next = takeTurn(copy); next; next = takeTurn(copy)) turns.push(next);
    return turns;
  }

  private admit(step: Step): boolean {
    const { spec, group, index, record } = step;
    const isMet = (name: string): boolean => {
      const need = group.scope.steps.get(name);
      return need !== undefined && (this.places.has(need) || hasCompleted(need.record));
    };
    const areNeedsMet = index !== undefined || spec.needs.every(isMet);
    if (record.phase.name !== 'pending' || !areNeedsMet || !mayGoAhead(this.run, step)) return false;
    this.admitted.add(step);
    this.queued.push(step);
    return true;
  }
}

/** Whether its `when` has yet to be weighed. An instance's was, for its loop. */
export function hasCondition({ spec, index, record }: Step): boolean {
  return spec.when !== undefined && index === undefined && record.phase.name === 'pending';
}
