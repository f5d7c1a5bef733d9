/** Checks a plan against this worker's tools, and gathers all that the engine needs to run it. */
import { excludesStarter } from '../catalog/quorums.js';
import { limits } from '../limits.js';
import type { Prepared } from '../plan/compiled.js';
import { planChecker, unknownPlan } from '../plan/index.js';
import type { Diagnostic, Environment, JsonObject, Refusal, Spelling } from '../protocol.js';
import type { CheckResources } from './resources.js';

export function prepareRun(
  resources: CheckResources,
  plan: unknown,
  inputs: JsonObject,
  spelling: Spelling | undefined,
): Prepared | Refusal {
  return withPlan(resources, plan, spelling, (value, its) => preparer(resources, value, its)(inputs, its));
}

/** Text is the name of a plan, whose faults are then placed in its file. */
export function withPlan<Passed extends { plan: unknown }>(
  resources: CheckResources,
  plan: unknown,
  spelling: Spelling | undefined,
  check: (value: unknown, spelling: Spelling | undefined) => Passed | Refusal,
): Passed | Refusal {
  if (typeof plan !== 'string') return check(plan, spelling);
  const { plans } = resources.catalog.checkContext;
  const document = plans.read(plan);
  if (!document) return { diagnostics: [unknownPlan(plan, plans)] };
  if (document.value === undefined) return { diagnostics: document.diagnostics };
  const result = check(document.value, { ...spelling, plan: document.numbers });
  return 'diagnostics' in result ? { diagnostics: document.locate(result.diagnostics) } : result;
}

/** Prepares runs of one plan, which differ in their inputs. */
export function preparer(
  resources: CheckResources,
  plan: unknown,
  ofPlan: Spelling | undefined,
): (given: JsonObject, spelling: Spelling | undefined) => Prepared | Refusal {
  const check = planChecker(plan, { ...resources.catalog.checkContext, spelling: ofPlan });
  return (given, spelling) => {
    const { diagnostics, checked, inputs = given } = check(given, spelling);
    if (!checked) return { diagnostics };
    return {
      plan: checked,
      environment: environmentOf(resources, checked.tools),
      inputs,
      warnings: forLog(diagnostics),
      ...(excludesStarter(resources.catalog, checked) && { excludesStarter: true }),
    };
  };
}

export function forLog(warnings: Diagnostic[]): string[] {
  return warnings.map(({ file, code, message, hint }) => [file, `${code}:`, message, hint].filter(Boolean).join(' '));
}

export function environmentOf(resources: CheckResources, tools: string[]): Environment {
  const { catalog, searchable, labelsSearchable, storeId } = resources;
  const { judge, planner, policy, temporal } = catalog.config;
  return {
    tools: Object.fromEntries([...tools, 'llm', 'code'].map((name) => [name, catalog.facts(name)])),
    ceilings: catalog.ceilings,
    ...(policy.guard !== undefined && { guard: policy.guard }),
    judge: { rules: judge.rules, model: catalog.judge !== null },
    planner: planner && { timeoutMs: planner.timeoutMs, maxTokens: planner.maxTokens },
    notifyOn: catalog.notifyOn,
    ...(catalog.gatherMs.length > 0 && { gatherMs: catalog.gatherMs }),
    heartbeatTimeoutMs: temporal.heartbeatTimeoutMs,
    ...(temporal.shareActivities && { sharesAfter: limits.sharesAfter }),
    searchable,
    ...(labelsSearchable && { labelsSearchable }),
    storeId,
  };
}
