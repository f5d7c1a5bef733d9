/** The tree of a report, whose steps are a flat list in which each is followed by those inside it. */
import { isJsonObject, type Json, type JsonObject } from '../json.js';
import type { Outline, StepRow } from '../overview.js';
import { remembering } from '../remembering.js';
import type { Report } from '../report.js';
import { excusedAmong, roleIn } from './agents.js';
import { areInstances, encloses, isInstance, type TreeSource } from './source.js';

interface Branch {
  id: string;
  row: StepRow;
  parent: Branch | undefined;
  inside?: Branch[];
}

export type ReportTree = TreeSource<Branch>;

function branchesOf(rows: StepRow[]): Branch[] {
  const top: Branch[] = [];
  let last: Branch | undefined;
  for (const row of rows) {
    let parent = last;
    while (parent && !encloses(parent, row.id)) parent = parent.parent;
    last = { id: row.id, row, parent };
    (parent ? (parent.inside ??= []) : top).push(last);
  }
  return top;
}

function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** For steps whose plan is not at hand. */
function ranInSequence(steps: Branch[]): boolean {
  if (steps.some(({ row }) => row.needs?.length)) return false;
  let end: string | null = '';
  for (const { row } of steps) {
    if (row.started_at === null || row.superseded) continue;
    if (end === null || row.started_at < end) return false;
    end = row.finished_at;
  }
  return true;
}

/** A report does not say which plans are listed or which steps are optional. `plan` does, for itself and its inline plans. */
export function treeOfReport(
  { error, stopped_at_step }: Pick<Report, 'error' | 'stopped_at_step'>,
  rows: Outline['steps'],
  plan?: JsonObject,
): ReportTree {
  const steps = branchesOf(rows);
  const excused = excusedAmong(rows);
  const planIn = (owner: Branch | null): JsonObject | undefined => {
    const inline = owner ? written(owner)?.[owner.row.kind] : plan;
    return isJsonObject(inline) && Array.isArray(inline.steps) ? inline : undefined;
  };
  const writtenIn = remembering(
    (owner: Branch | null) => new Map(objectsIn(planIn(owner)?.steps).map((step) => [step.id, step])),
  );
  const prefixOf = ({ parent }: Branch): string => (parent ? `${parent.id}/` : '');
  const written = (step: Branch): JsonObject | undefined =>
    step.parent && isInstance(step, step.parent)
      ? written(step.parent)
      : writtenIn(step.parent ?? null).get(step.id.slice(prefixOf(step).length));
  const statedNeeds = (step: Branch): string[] =>
    [isInstance(step, step.parent) ? [] : written(step)?.needs]
      .flat()
      .flatMap((id) => (typeof id === 'string' ? prefixOf(step) + id : []));
  return {
    steps,
    error,
    stoppedAt: stopped_at_step,
    inside: ({ inside }) => inside,
    status: ({ row }) => row.status,
    isSuperseded: ({ row }) => row.superseded === true,
    isExcused: (step) =>
      roleIn(step.parent, step)
        ? excused.has(step.row)
        : !isInstance(step, step.parent) && written(step)?.optional === true,
    endedAt: ({ row }) => (row.started_at === null ? null : row.finished_at ? Date.parse(row.finished_at) : Infinity),
    needs: (step) => step.row.needs ?? statedNeeds(step),
    isSequence: remembering((owner) => {
      const inside = owner ? (owner.inside ?? []) : steps;
      const stated = areInstances(inside, owner) ? undefined : planIn(owner);
      if (!stated) return ranInSequence(inside);
      return stated.order
        ? stated.order === 'listed'
        : objectsIn(stated.steps).every(({ needs }) => needs === undefined);
    }),
    words: ({ row }) => [row.tool, row.description],
    report: ({ row: { cut, ...report } }) => report,
  };
}
