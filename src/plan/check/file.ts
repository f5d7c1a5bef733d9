/** The checks of one plan file that need no other. */
import { nearest } from '../../expression/index.js';
import { type Diagnostic, isJsonObject, type Json, type JsonObject, type WrittenNumber } from '../../protocol.js';
import { makeDiagnostic, movedTo, PlanError } from '../diagnostic.js';
import { type Imported, importPlan } from '../dialects/index.js';
import { normalise, pathAsWritten } from '../normalise.js';
import { changedNumbers, settleNumbers } from '../numbers.js';
import { outlineOf, type PlanOutline, plansIn } from '../outline.js';
import { formatPath, parsePath } from '../path.js';
import { planSchema, runSettings } from '../schema.js';
import { describeValue } from '../wording.js';
import { zodDiagnostics } from '../zod-diagnostics.js';
import { boundedJson } from './bounds.js';
import { checkCalls } from './calls.js';
import type { CatalogView } from './catalog.js';
import { Findings } from './findings.js';
import { checkDeclarations, checkPassed } from './inputs.js';
import { checkLockNames } from './locks.js';
import { checkNames } from './names.js';
import { placeInPlan } from './places.js';
import { checkWrittenLabels } from './run-fields.js';
import { checkQuorum, checkUnusedFields } from './warnings.js';

export interface PlanFile {
  source: JsonObject;
  root: PlanOutline;
  /** Later checks may add to these. */
  findings: Findings;
  /** All found so far, with paths as the author spelled them. */
  diagnostics: (of?: Findings) => Diagnostic[];
  /** Set if the file is in another format, and `source` its conversion. */
  imported?: Imported;
}

/** Gives only diagnostics if the value cannot be taken for a plan at all. */
export function checkFile(
  value: unknown,
  catalog: CatalogView,
  numbers: readonly WrittenNumber[] = [],
  kept?: readonly string[],
): PlanFile | Diagnostic[] {
  let given: Json;
  let imported: Imported | undefined;
  try {
    imported = importPlan(value, catalog);
    given = imported?.plan ?? boundedJson(value ?? null);
  } catch (error) {
    if (error instanceof PlanError) return error.diagnostics;
    throw error;
  }
  if (!isJsonObject(given) || !hasPlanShape(given)) return [notAPlan(given)];
  // The places of another format are not those of its conversion, so nothing says what they take.
  const { value: written, unsettled } = imported
    ? { value: given, unsettled: numbers }
    : settleNumbers(given, numbers, (path) => placeInPlan(given, path, catalog));

  const doubled: Diagnostic[] = [];
  const source = normalise(written, doubled);
  const faults = schemaFaults(source);
  const root = outlineOf(source, faults);
  const findings = new Findings();
  const plans = plansIn(root);
  checkWrittenLabels(root, findings);
  for (const plan of plans) {
    checkDeclarations(plan, findings);
    checkLockNames(plan, findings);
    checkNames(plan, catalog, findings, plan === root ? kept : []);
    for (const step of plan.steps) {
      checkCalls(step, catalog, findings);
      checkUnusedFields(step, findings);
      checkQuorum(step, catalog, findings);
      if (step.fields.lock !== undefined) checkLockNames(step, findings);
    }
  }
  // Inner plans come first, since what stands in their conditions may stand in those of the plans around them.
  for (const plan of plans.toReversed())
    for (const step of plan.steps) if (step.inline && !step.damaged) checkPassed(step.inline, step, plan, findings);

  const respell = (one: Diagnostic): Diagnostic =>
    movedTo(one, formatPath(pathAsWritten(written, parsePath(one.path))));
  const diagnostics = (of = findings): Diagnostic[] => {
    const found = [...doubled, ...faults, ...of.diagnostics];
    return [...(imported ? imported.report(found) : found.map(respell)), ...changedNumbers(unsettled)];
  };
  return { source, root, findings, diagnostics, imported };
}

/** Some other kind of document gets one diagnostic, and not one for each of its keys. */
function hasPlanShape(document: JsonObject): boolean {
  const keys = Object.keys(document);
  return keys.some((key) => key === 'rolling' || nearest(key, ['steps']) === 'steps');
}

function notAPlan(document: Json): Diagnostic {
  const found = isJsonObject(document)
    ? 'has no "steps"'
    : `is ${document === null ? 'empty' : describeValue(document)}`;
  const hint = 'A plan looks like {"steps": [{"id": "a", "tool": "NAME", "args": {}}]}.';
  return makeDiagnostic('schema', [], `This is not a plan: it ${found}.`, hint);
}

function schemaFaults(source: JsonObject): Diagnostic[] {
  const { error } = planSchema.safeParse(source);
  return (error ? zodDiagnostics(error, source, planSchema) : []).map((fault) => {
    const [parent, name] = parsePath(fault.path).slice(-2);
    if (parent !== 'plan' || typeof name !== 'string' || !runSettings.includes(name)) return fault;
    return { ...fault, message: `A sub-plan cannot set "${name}".`, hint: "Set it on the run's own plan." };
  });
}
