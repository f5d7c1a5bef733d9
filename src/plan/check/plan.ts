import { type Diagnostic, isError, type JsonObject, type Spelling } from '../../protocol.js';
import { compile } from '../compile.js';
import type { CheckedPlan } from '../compiled.js';
import { defaultsOf } from '../inputs/declarations.js';
import { readInputs } from '../inputs/values.js';
import type { CatalogView, NamedPlans } from './catalog.js';
import { checkFile } from './file.js';
import { checkIncludes } from './includes.js';
import { checkDefaults, checkGiven } from './inputs.js';
import { checkNestedLocks } from './locks.js';
import { runFieldsOf } from './run-fields.js';
import { checkUntrustedFlow } from './untrusted-flow.js';

export interface CheckContext extends CatalogView {
  /** The caller's inputs. With them, those that are missing, unknown or wrong are reported. */
  inputs?: JsonObject;
  spelling?: Spelling;
  /** The ids of top-level steps that exist without being listed. */
  kept?: readonly string[];
}

export interface CheckResult {
  diagnostics: Diagnostic[];
  /** Null if any diagnostic is an error. */
  checked: CheckedPlan | null;
  /** The caller's inputs, as they were read. */
  inputs?: JsonObject;
}

/** Reports every fault of a plan and of those that it names, and compiles one that has none. */
export function checkPlan(value: unknown, context: CheckContext): CheckResult {
  return planChecker(value, context)(context.inputs, context.spelling);
}

/** The same for many sets of inputs: what does not depend on them is done once. */
export function planChecker(
  value: unknown,
  given: CheckContext,
): (inputs?: JsonObject, spelling?: Spelling) => CheckResult {
  const context = { ...given, plans: given.plans && readOnce(given.plans) };
  const file = checkFile(value, context, context.spelling?.plan, context.kept);
  if (Array.isArray(file)) return () => ({ diagnostics: file, checked: null });
  const included = context.plans && checkIncludes(file, context.plans, context);
  let compiled: CheckedPlan | undefined;
  return (inputs, spelling) => {
    const main = { ...file, findings: file.findings.copy() };
    const read = inputs && readInputs(main.root.declarations, inputs, spelling);
    if (read) checkGiven(main.root, read, main.findings);
    else checkDefaults(main.root, main.findings);
    checkNestedLocks(main, new Map(included?.files));
    const soFar = (): Diagnostic[] => [...main.diagnostics(main.findings), ...(included?.diagnostics ?? [])];
    const { lock, labels } = main.root.fields;
    const canSettle = read && (lock ?? labels) !== undefined && !soFar().some(isError);
    const settled = canSettle && runFieldsOf(main, { ...defaultsOf(main.root.declarations), ...read.inputs });
    const diagnostics = soFar();
    if (diagnostics.some(isError)) return { diagnostics, checked: null, inputs: read?.inputs };
    const checked = { ...(compiled ??= compile(main, included?.files ?? [], context)), ...settled };
    const hasWarned = checkUntrustedFlow(checked, context, main.findings);
    return { diagnostics: hasWarned ? soFar() : diagnostics, checked, inputs: read?.inputs };
  };
}

function readOnce(plans: NamedPlans): NamedPlans {
  const read = new Map<string, ReturnType<NamedPlans['read']>>();
  return {
    advice: plans.advice,
    names: () => plans.names(),
    read: (name) => (read.has(name) ? read : read.set(name, plans.read(name))).get(name),
  };
}
