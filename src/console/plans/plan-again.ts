import { isJsonObject, type Json, type JsonObject, type Report } from '../../protocol.js';

function declarationsOf(inputs: Json | undefined): JsonObject[] {
  if (Array.isArray(inputs)) return inputs.filter(isJsonObject);
  const defaults = Object.entries(isJsonObject(inputs) ? inputs : {});
  return defaults.map(([name, value]) => ({ name, ...(value !== null && { default: value }) }));
}

/** A run's plan, for a new run with its inputs. That has no trigger, so the plan must say that a webhook gave them. */
export function planAgain(plan: Json, { trigger }: Pick<Report, 'trigger'>): Json {
  if (trigger?.kind !== 'webhook' || !isJsonObject(plan)) return plan;
  const inputs = declarationsOf(plan.inputs).map((each) => ({ ...each, untrusted: true }));
  return inputs.length > 0 ? { ...plan, inputs } : plan;
}
