/** The measured critical path: from the step that ended last, back through whichever need ended last. */
import { areInstances, type Identified, type TreeSource } from './source.js';

/** The place of the step that ended last. Of those that ended together, it is the one listed last. */
function latest(places: Iterable<number>, ends: (number | null)[]): number | undefined {
  let [found, foundEnd]: [number | undefined, number] = [undefined, -Infinity];
  for (const place of places) {
    const end = ends[place] ?? null;
    if (end !== null && (end > foundEnd || (end === foundEnd && place > (found ?? -1))))
      [found, foundEnd] = [place, end];
  }
  return found;
}

function pathAmong<Step extends Identified>(source: TreeSource<Step>, owner: Step | null, steps: Step[]): Step[] {
  const ends = steps.map((step) => (source.isSuperseded(step) ? null : source.endedAt(step)));
  const isSequence = source.isSequence(owner);
  const placeOf = new Map(areInstances(steps, owner) ? [] : steps.map(({ id }, place) => [id, place]));
  const waitedFor = (place: number): number[] => {
    const step = steps[place];
    const needs = step ? source.needs(step).flatMap((id) => placeOf.get(id) ?? []) : [];
    return isSequence && place > 0 ? [...needs, place - 1] : needs;
  };
  const path = new Set<number>();
  for (let place = latest(steps.keys(), ends); place !== undefined;) {
    path.add(place);
    const before = new Set(waitedFor(place));
    // A step that was skipped has no time, and stands for those that it waited for.
    for (const each of before) if (ends[each] === null) for (const earlier of waitedFor(each)) before.add(earlier);
    place = latest(
      [...before].filter((each) => !path.has(each)),
      ends,
    );
  }
  return [...path].flatMap((place) => steps[place] ?? []);
}

/** Gives a test for a step, by the steps around it from the outermost. It looks only into the groups that it is asked of. */
export function criticalTest<Step extends Identified>(source: TreeSource<Step>): (line: Step[]) => boolean {
  const paths = new Map<Step | null, Set<Step>>();
  const pathIn = (owner: Step | null): Set<Step> => {
    const path =
      paths.get(owner) ?? new Set(pathAmong(source, owner, owner ? (source.inside(owner) ?? []) : source.steps));
    paths.set(owner, path);
    return path;
  };
  return (line) => line.every((step, depth) => pathIn(line[depth - 1] ?? null).has(step));
}
