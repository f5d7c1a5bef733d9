/** Which steps a tree shows, in listed order. */
import type { StepStatus } from '../report.js';
import { roleIn } from './agents.js';
import { areInstances, encloses, type Identified, type TreeSource } from './source.js';

/** A step where it stands. */
export interface Placed<Step> {
  step: Step;
  /** Its index among the steps beside it. */
  place: number;
  parent: Placed<Step> | null;
}

export interface Folding {
  open: string[];
  at: string | undefined;
  inside: number;
}

/** Lower is shown first, where a loop has more instances than it may show. */
const urgency: Record<StepStatus, number> = {
  failed: 1,
  rejected: 1,
  needs_escalation: 1,
  awaiting_approval: 1,
  awaiting_input: 1,
  in_progress: 2,
  completed: 3,
  cancelled: 3,
  skipped: 3,
  pending: 3,
};

function shownInstances<Step extends Identified>(
  source: TreeSource<Step>,
  loop: Step,
  instances: Step[],
  { open, at = '', inside }: Folding,
): number[] {
  const inLoop = [...open, at].filter((id) => encloses(loop, id));
  const asked = new Set(inLoop.map((id) => Number.parseInt(id.slice(loop.id.length + 1), 10)));
  const ranks: number[][] = [[], [], [], []];
  instances.forEach((instance, place) => {
    const rank = asked.has(place) ? 0 : urgency[source.status(instance)];
    if (rank === 0 || (ranks[rank]?.length ?? 0) < inside) ranks[rank]?.push(place);
  });
  return ranks
    .flat()
    .slice(0, Math.max(inside, ranks[0]?.length ?? 0))
    .sort((a, b) => a - b);
}

/** Turns and calls follow from each other, so a stretch of them is shown: the last, or one with what is asked for. */
function shownOfAgent(steps: Identified[], { open, at, inside }: Folding): number[] {
  const placeOf = (id = ''): number => steps.findIndex((step) => step.id === id || encloses(step, id));
  const asked = [at, ...open.toReversed()].map(placeOf).find((place) => place >= 0);
  const length = Math.max(inside, asked === undefined ? 0 : 1);
  const last = steps.length - length;
  const first = asked === undefined || asked >= last ? last : Math.min(last, asked - (asked % length));
  return Array.from({ length }, (_, index) => first + index);
}

function shownPlaces<Step extends Identified>(
  source: TreeSource<Step>,
  owner: Step | undefined,
  steps: Step[],
  folding: Folding,
): Iterable<number> {
  if (!owner || !steps[0] || steps.length <= folding.inside) return steps.keys();
  if (areInstances(steps, owner)) return shownInstances(source, owner, steps, folding);
  return roleIn(owner, steps[0]) ? shownOfAgent(steps, folding) : steps.keys();
}

export function unfolded<Step extends Identified>(source: TreeSource<Step>, folding: Folding): Placed<Step>[] {
  const open = new Set(folding.open);
  const rows: Placed<Step>[] = [];
  const add = (steps: Step[], parent: Placed<Step> | null): void => {
    for (const place of shownPlaces(source, parent?.step, steps, folding)) {
      const step = steps[place];
      if (!step) continue;
      const row = { step, place, parent };
      rows.push(row);
      const inner = source.inside(step);
      if (inner && (open.has(step.id) || encloses(step, folding.at ?? ''))) add(inner, row);
    }
  };
  add(source.steps, null);
  return rows;
}

/** A superseded step has no status to be found by, as it has none to be counted by. */
export function matching<Step extends Identified>(
  source: TreeSource<Step>,
  status: string | undefined,
  search = '',
): Placed<Step>[] {
  const text = search.toLowerCase();
  const holdsText = (word: string | null | undefined): boolean => word?.toLowerCase().includes(text) ?? false;
  const matches = (step: Step): boolean =>
    (status === undefined || (source.status(step) === status && !source.isSuperseded(step))) &&
    (text === '' || holdsText(step.id) || source.words(step).some(holdsText));
  const rows: Placed<Step>[] = [];
  const add = (steps: Step[], parent: Placed<Step> | null): void =>
    steps.forEach((step, place) => {
      const row = { step, place, parent };
      if (matches(step)) rows.push(row);
      const inner = source.inside(step);
      if (inner) add(inner, row);
    });
  add(source.steps, null);
  return rows;
}
