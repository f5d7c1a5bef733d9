/** Refuses the parts of the format that the engine does not run, so that none is ignored. */
import type { Diagnostic } from '../protocol.js';
import { type CheckContext, checkPlan as checkFormat, type CheckResult } from './check/plan.js';
import { makeDiagnostic } from './diagnostic.js';
import { outlineOf, plansIn } from './outline.js';
import { childOf, type Path } from './path.js';

/** Says what of a field's value is not built, if anything. */
type Gap = (value: unknown, field: string) => string | false;

const whole: Gap = (_, field) => `"${field}"`;
const fields = (...names: string[]): Record<string, Gap> => Object.fromEntries(names.map((name) => [name, whole]));
const unbuilt: Record<string, Gap> = fields('llm', 'code');

function refusals(table: Record<string, Gap>, part: { fields: object; path: Path }): Diagnostic[] {
  return Object.entries(table).flatMap(([field, gap]) => {
    const value = childOf(part.fields, field);
    const what = value !== undefined && gap(value, field);
    return what ? [makeDiagnostic('schema', [...part.path, field], `${what} is not supported yet.`)] : [];
  });
}

/** Reports every fault of a plan, and compiles one that has none and that the engine can run. */
export function checkPlan(value: unknown, context: CheckContext): CheckResult {
  const result = checkFormat(value, context);
  if (!result.checked) return result;
  const { source, named } = result.checked;
  const diagnostics = [source, ...Object.values(named).map((plan) => plan.source)]
    .flatMap((each) => plansIn(outlineOf(each, [])))
    .flatMap((plan) => plan.steps.flatMap((step) => refusals(unbuilt, step)));
  return diagnostics.length === 0 ? result : { diagnostics, checked: null };
}
