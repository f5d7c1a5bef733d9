import * as z from 'zod';
import type { Prepared } from '../plan/compiled.js';
import { checkPlan, unknownPlan, zodDiagnostics } from '../plan/index.js';
import { isJsonObject, type Environment, type Json, type JsonObject, type Refusal } from '../protocol.js';
import type { Site } from './site.js';

const runInputSchema = z.strictObject(
  { plan: z.unknown(), inputs: z.custom<JsonObject>(isJsonObject, 'The inputs must be an object.').nullish() },
  'runPlan takes one object, like {"plan": {"steps": []}, "inputs": {}}.',
);

/** Checks a plan against this worker's tools, and gathers all that the engine needs to run it. */
export function preparePlan(site: Site, input: Json): Prepared | Refusal {
  const parsed = runInputSchema.safeParse(input);
  if (!parsed.success) return { diagnostics: zodDiagnostics(parsed.error, input, runInputSchema) };
  const inputs = parsed.data.inputs ?? {};
  const { plan } = parsed.data;
  if (typeof plan !== 'string') return prepareValue(site, plan, inputs);

  const { plans } = site.catalog.checkContext;
  const document = plans.read(plan);
  if (!document) return { diagnostics: [unknownPlan(plan, plans)] };
  if (document.value === undefined) return { diagnostics: document.diagnostics };
  const result = prepareValue(site, document.value, inputs);
  return 'diagnostics' in result ? { diagnostics: document.locate(result.diagnostics) } : result;
}

function prepareValue(site: Site, plan: unknown, inputs: JsonObject): Prepared | Refusal {
  const { diagnostics, checked } = checkPlan(plan, { ...site.catalog.checkContext, inputs });
  return checked ? { plan: checked, environment: environmentOf(site, checked.tools), inputs } : { diagnostics };
}

function environmentOf({ catalog, searchable }: Site, tools: string[]): Environment {
  return {
    tools: Object.fromEntries(tools.map((name) => [name, catalog.facts(name)])),
    ceilings: catalog.ceilings,
    notifyOn: catalog.notifyOn,
    heartbeatTimeoutMs: catalog.config.temporal.heartbeatTimeoutMs,
    searchable,
  };
}
