/** The steps directly inside one step of a report, such as an agent's turns and calls. */
import type { StepReport } from '../report.js';
import type { Spending } from '../spending.js';
import { encloses } from './source.js';

/** `usage` sums up the steps at any depth. */
export function within<Step extends StepReport>(all: Step[], id: string): { steps: Step[]; usage: Spending } {
  const steps: Step[] = [];
  const usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };
  for (const step of all) {
    if (!encloses({ id }, step.id)) continue;
    const last = steps.at(-1);
    if (!last || !encloses(last, step.id)) steps.push(step);
    usage.input_tokens += step.usage?.input_tokens ?? 0;
    usage.output_tokens += step.usage?.output_tokens ?? 0;
    usage.cost_usd += step.usage?.cost_usd ?? 0;
  }
  return { steps, usage };
}
