import type { Decision, Json } from '../protocol.js';

/** Exactly one way to answer a task or an escalation. `accept` completes the step with the output that it has. */
export type Resolution = { output: Json } | { accept: true } | { retry: true } | { fail: true } | { replan: true };

type ResolutionFields = { output?: Json } & Partial<Record<'accept' | 'retry' | 'fail' | 'replan', boolean>>;

/** The decision that the fields stand for, or null unless they name exactly one. */
export function decisionOf(fields: ResolutionFields): Pick<Decision, 'decision' | 'output'> | null {
  const named: Pick<Decision, 'decision' | 'output'>[] = [];
  if (fields.output !== undefined) named.push({ decision: 'complete', output: fields.output });
  if (fields.accept === true) named.push({ decision: 'complete' });
  for (const decision of ['retry', 'fail', 'replan'] as const) if (fields[decision] === true) named.push({ decision });
  const [only, second] = named;
  return only && !second ? only : null;
}
