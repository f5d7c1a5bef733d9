import { checkPlan } from './check/plan.js';
import { PlanError } from './diagnostic.js';
import { readPlanFile } from './read/document.js';
import type { Plan } from './schema.js';

/** Reads a plan and checks all that needs no tools. Throws a PlanError. */
export async function loadPlan(path: string): Promise<Plan> {
  const document = await readPlanFile(path);
  if (document.value === undefined) throw new PlanError(document.diagnostics);
  const { diagnostics, checked } = checkPlan(document.value, {});
  if (!checked) throw new PlanError(document.locate(diagnostics));
  return checked.source;
}
