/** What steps have used, in words. */
import { count, dollars } from './amounts.js';
import type { StepUsage } from './report.js';

export type Spending = Omit<StepUsage, 'model'>;

/** Empty if nothing was used. A tool may have a cost and no tokens. */
export function describeSpending(usage: Spending | undefined): string {
  if (!usage) return '';
  const { input_tokens, output_tokens, cost_usd } = usage;
  const tokens = input_tokens + output_tokens > 0 && `${count(input_tokens)} tokens in, ${count(output_tokens)} out`;
  return [tokens, cost_usd > 0 && dollars(cost_usd)].filter(Boolean).join(', ');
}
