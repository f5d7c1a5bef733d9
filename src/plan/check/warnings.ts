/** What a plan may do, and its author seldom means. */
import { effectWith } from '../../protocol.js';
import { kindsIn } from '../kinds/index.js';
import type { PlanOutline, StepOutline } from '../outline.js';
import { type Path, valueAt } from '../path.js';
import { quorumOf } from '../schema-fields.js';
import { quote } from '../wording.js';
import { type CatalogView, usableTool } from './catalog.js';
import type { Findings } from './findings.js';

/** `reader` reads the error of `source` at `path`. */
export function checkHandler(reader: StepOutline, source: StepOutline, path: Path, findings: Findings): void {
  if (reader === source || reader.damaged || source.damaged) return;
  if ((reader.fields.run_if ?? 'all') !== 'all' || source.fields.optional) return;
  const message = `${quote(reader.id)} reads the error of ${quote(source.id)}, but does not run when that step fails.`;
  const hint = `Set "optional: true" on ${quote(source.id)}, or "run_if: always" on ${quote(reader.id)}.`;
  findings.warn('unreachable_handler', path, message, hint);
}

export function checkUnusedFields(step: StepOutline, findings: Findings): void {
  for (const { name, kind } of kindsIn(step)) {
    for (const [field, hint = ''] of Object.entries(kind.ignores)) {
      const keys = field.split('.');
      if (valueAt(step.fields, keys) === undefined) continue;
      const message = `"${field}" does nothing on ${quote(step.id)}, which is a step with "${name}".`;
      findings.warn('unused_field', [...step.path, ...keys], message, hint);
    }
  }
}

export function checkQuorum(
  { fields: { approval }, path }: StepOutline,
  catalog: CatalogView,
  findings: Findings,
): void {
  const quorum = typeof approval === 'object' ? quorumOf(approval) : undefined;
  const shortfall = quorum && catalog.shortfall?.(quorum);
  if (shortfall) findings.warn('no_approver', [...path, 'approval'], shortfall.message, shortfall.hint);
}

function writes(step: StepOutline, catalog: CatalogView): boolean {
  if (step.inline) return step.inline.steps.some((inner) => writes(inner, catalog));
  const tools = kindsIn(step).flatMap(({ kind, value }) => kind.tools(value, catalog));
  return tools.some((name) => {
    const tool = usableTool(name, catalog);
    return (step.fields.effect ?? (tool && effectWith(tool, step.fields.args))) === 'write';
  });
}

/** `sorted` has each step after its needs. The writes are in order just if each follows the one before it there. */
export function checkWriteOrder(
  plan: PlanOutline,
  sorted: StepOutline[],
  catalog: CatalogView,
  findings: Findings,
): void {
  if (plan.fields.order !== undefined || plan.steps.every(({ fields }) => fields.needs === undefined)) return;
  if (plan.damaged || plan.steps.some(({ damaged }) => damaged)) return;
  /** For each step, the number of the last write that has ended when it ends. */
  const lastWrite = new Map<string, number>();
  const found: StepOutline[] = [];
  for (const step of sorted) {
    let follows = 0;
    for (const id of step.needs.keys()) follows = Math.max(follows, lastWrite.get(id) ?? 0);
    if (writes(step, catalog)) {
      const before = found.at(-1);
      if (before && follows < found.length) {
        const message = `${quote(before.id)} and ${quote(step.id)} both write, and may run at once.`;
        const hint = 'Make one need the other, or state "order": "graph" allows this, and "listed" prevents it.';
        findings.warn('unordered_writes', step.path, message, hint);
        return;
      }
      follows = found.push(step);
    }
    lastWrite.set(step.id, follows);
  }
}
