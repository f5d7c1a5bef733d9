import { inputsAsList, isJsonObject, type Json, type Report } from '../../protocol.js';

/** A run's plan, for a new run with its inputs. That has no trigger, so the plan must say that a webhook gave them. */
export function planAgain(plan: Json, { trigger }: Pick<Report, 'trigger'>): Json {
  if (trigger?.kind !== 'webhook' || !isJsonObject(plan)) return plan;
  const declared = typeof plan.inputs === 'object' ? inputsAsList(plan.inputs ?? {}) : [];
  const inputs = declared.filter(isJsonObject).map((each) => ({ ...each, untrusted: true }));
  return inputs.length > 0 ? { ...plan, inputs } : plan;
}
