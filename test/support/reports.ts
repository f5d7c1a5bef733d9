// Parts of a report, for views that are tested without a run.
export function stepOf(id, fields = {}) {
  const none = { tool: null, output: null, error: null, skip_reason: null, started_at: null, finished_at: null };
  return { id, kind: 'tool', status: 'completed', args: {}, attempts: 1, judgments: [], ...none, ...fields };
}

export function reportOf(fields = {}) {
  const lists = { steps: [], requests: [], decisions: [], revisions: [], criteria: [] };
  const amounts = { progress: { done: 0, total: 0, elapsed_ms: 0 }, metrics: { tokens: 0, cost_usd: 0 } };
  return { run_id: 'r', plan_id: 'p', status: 'running', ...lists, ...amounts, ...fields };
}

export function guardedRequest(fields = {}) {
  return {
    id: 'g/call[1]@1',
    kind: 'approval',
    step_id: 'g/call[1]',
    reason: 'untrusted',
    message: 'Send it?',
    description: null,
    tool: 'mail.send',
    args: { body: 'Hi', to: 'eve' },
    action: null,
    context: { sources: ['inputs.mail', 'g/call[0]'], unvouched: ['to'] },
    opened_at: new Date(0).toISOString(),
    expires_at: null,
    ...fields,
  };
}
