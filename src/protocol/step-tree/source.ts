/** What a page of the tree is made from: a run in a worker's memory, or a report. Only `report` may be costly. */
import type { StepError, StepReport, StepStatus } from '../report.js';

export interface Identified {
  id: string;
}

export interface TreeSource<Step extends Identified> {
  steps: Step[];
  error: StepError | null;
  stoppedAt: string | null;
  /** Its instances or sub-steps, once it has opened. */
  inside(step: Step): Step[] | undefined;
  status(step: Step): StepStatus;
  isSuperseded(step: Step): boolean;
  /** Its failure does not count. */
  isExcused(step: Step): boolean;
  /** Infinity while it is under way, and null if it has not started. */
  endedAt(step: Step): number | null;
  needs(step: Step): string[];
  /** Whether the steps inside this one, or those of the run's plan, go one after another. */
  isSequence(owner: Step | null): boolean;
  /** What a search looks at, besides the id. */
  words(step: Step): (string | null | undefined)[];
  report(step: Step): StepReport;
}

/** Its own id cannot tell, since that of an agent's turn ends alike. */
export function isInstance({ id }: Identified, parent: Identified | null | undefined): boolean {
  return !!parent && id[parent.id.length] === '[';
}

export function areInstances([first]: Identified[], parent: Identified | null): boolean {
  return first !== undefined && isInstance(first, parent);
}

/** Whether an address is that of a step at any depth inside this one. */
export function encloses({ id }: Identified, address: string): boolean {
  const next = address[id.length];
  return (next === '/' || next === '[') && address.startsWith(id);
}

/** A superseded step is found too, unless another has taken its id. */
export function findIn<Step extends Identified>(
  source: TreeSource<Step>,
  id: string,
  among = source.steps,
): Step | undefined {
  const fitting = among.filter((step) => step.id === id || encloses(step, id));
  const step = fitting.find((each) => !source.isSuperseded(each)) ?? fitting[0];
  return step && step.id !== id ? findIn(source, id, source.inside(step) ?? []) : step;
}
